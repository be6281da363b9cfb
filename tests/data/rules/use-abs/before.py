def f(a):
    if a < 0:
        a = -a
    return a


def g(a, b):
    if a > b:
        return a - b
    return b - a
