def count(xs):
    return xs.count(0)
