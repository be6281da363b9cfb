def f(a, n):
    return a in (0, n - 1), a not in (1, 2) and n > 0


def g(a, b, n):
    return a in (0, n) or b in (0, n - 1)


def h(a):
    return a in (1, 2, 4)
