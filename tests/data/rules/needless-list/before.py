def f(xs):
    answers = []
    for x in xs:
        if x < 0:
            answers.append("none")
        else:
            answers.append(x * 2)
    for i in range(len(answers)):
        print(answers[i])


def g(xs):
    sizes = []
    for x in xs:
        if x == 0:
            break
        sizes.append(x + 1)
    for size in sizes:
        # one row
        print("#" * size)
        print(size)
