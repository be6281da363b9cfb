def f(a):
    a = abs(a)
    return a


def g(a, b):
    return abs(a - b)
