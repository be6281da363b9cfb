def f(xs, a):
    for i, x in enumerate(xs):
        if x == a:
            return i
    return -1
