def f(xs):
    total = sum(xs)
    print(total)


def g(xs):
    return sum(1 for x in xs if x > 0)
