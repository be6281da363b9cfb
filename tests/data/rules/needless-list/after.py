def f(xs):
    for x in xs:
        if x < 0:
            print("none")
        else:
            print(x * 2)


def g(xs):
    for x in xs:
        if x == 0:
            break
        size = x + 1
        # one row
        print("#" * size)
        print(size)
