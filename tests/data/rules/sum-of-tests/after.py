def f(pairs, xs):
    return sum(a != b for a, b in pairs), sum(x > 0 for x in xs)
