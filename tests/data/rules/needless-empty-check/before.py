def f(xs, a):
    if len(xs) == 0:
        return 0
    else:
        # look for the place
        for i, x in enumerate(xs):
            if a <= x:
                return i
        return len(xs)
