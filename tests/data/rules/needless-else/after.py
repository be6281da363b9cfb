def f(xs):
    if not xs:  # nothing to do
        return None
    # the usual case
    print(xs)
    return xs[0]
