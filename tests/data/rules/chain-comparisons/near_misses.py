def f(a, b, c):
    return a < b and a < c, a == 0 or b == 0


def g(xs):
    return 0 < xs.pop() and xs.pop() < 3


def never_true(a):
    return a > 3 and a < 1
