def f(xs, a):
    # look for the place
    for i, x in enumerate(xs):
        if a <= x:
            return i
    return len(xs)
