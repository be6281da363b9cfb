def f(a):
    if a:
        return 1
    return 2
    "a remark"


def g(a):
    return
    yield a


def likely_mistake(a):
    return a
    print(a)
