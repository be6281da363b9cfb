def f(xs):
    sum = 0
    for i in range(len(xs)):
        sum += xs[i]
    print(sum)


def g(xs):
    n = 0
    for x in xs:
        if x > 0:
            n += 1
    return n
