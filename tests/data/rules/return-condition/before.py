def f(a):
    if a > 0:
        return True
    else:
        return False


def g(a, xs):
    if a in xs: return False
    return True


def h(xs):
    if xs:
        full = True
    else:
        full = False
    return full, (False if len(xs) == 1 else True) + 1
