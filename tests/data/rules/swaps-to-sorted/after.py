def f(a, b, c):
    a, b, c = sorted([a, b, c])
    return a, b, c


def g(a, b):
    b, a = sorted([b, a])
    return a, b
