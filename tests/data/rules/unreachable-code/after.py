def f(a):
    return a
    # never


def g(a):
    if a:
        return 1
    else:
        return 2
