def f(a):
    return a > 0


def g(a, xs):
    return a not in xs


def h(xs):
    full = bool(xs)
    return full, (len(xs) != 1) + 1
