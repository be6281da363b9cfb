def f(xs):
    if not xs:  # nothing to do
        return None
    else:  # the usual case
        print(xs)
        return xs[0]
