def f(xs):
    for x in xs:
        if x < 0:
            return x
    return None


def every_test_prints(xs):
    found = False
    for x in xs:
        if print(x) is None:
            found = True
    return found


def g(xs, any):
    for x in xs:
        if x < 0:
            return True
    return False


def uses_up_an_iterator(xs):
    rest = iter(xs)
    found = False
    for x in rest:
        if x > 0:
            found = True
    return found, list(rest)
