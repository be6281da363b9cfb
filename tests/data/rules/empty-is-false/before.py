def f(xs):
    return xs == () or xs == []


def g(s):
    return s is None or len(s) == 0
