def f(xs):
    for x in xs:
        return x


def g(a):
    if a:
        return 1
    else:
        return 2
