def f(xs):
    return xs == () or xs == []
