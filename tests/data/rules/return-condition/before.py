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


def k(a, xs):
    found = False
    if a in xs:
        found = True
    if not a:
        xs.append(False)
    else:
        xs.append(True)
    return found, xs
