def f(xs):
    for x in xs:
        return x
        break


def g(a):
    if a:
        return 1
    else:
        return 2
    return 3
