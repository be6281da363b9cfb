def f(xs, a):
    if a in xs:
        return xs.index(a)
    return -1
