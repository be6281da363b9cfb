def f(a):
    return a > 0


def g(a, xs):
    return a not in xs


def h(xs):
    full = bool(xs)
    return full, (len(xs) != 1) + 1


def k(a, xs):
    found = a in xs
    xs.append(bool(a))
    return found, xs
