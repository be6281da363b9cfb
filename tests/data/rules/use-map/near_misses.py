def f(xs):
    [print(x) for x in xs]
    return [abs(x + 1) for x in xs], [abs(x) for x in xs if x]


def g(xs, map):
    return [abs(x) for x in xs]
