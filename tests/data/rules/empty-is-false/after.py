def f(xs):
    return not xs
