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


def nested(n):
    if n % 2 == 0:
        if n % 4 == 0 and n % 8 != 0:
            return False
        return True
    return False


def in_turn(a, b):
    if a == 0:
        return True
    elif b == 0:
        return False
    elif a < b:
        return True
    else:
        return False
