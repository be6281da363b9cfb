def f(xs):
    size = len(xs)
    return xs
