def f(xs):
    return not xs


def g(s):
    return not s
