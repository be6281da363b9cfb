def f(xs):
    if not xs:
        return -1
    for x in xs:
        print(x)
    return len(xs)


def g(xs):
    if not xs:
        return 0
    return xs[0]
