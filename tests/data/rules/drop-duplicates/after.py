def f(xs):
    return list(dict.fromkeys(xs))
