def f(xs):
    a, b = map(str, xs[:2])
    return a, b, list(map(abs, xs)), sum(map(abs, xs)), "".join(map(str, xs))
