def f(a):
    if a:
        return 1
    return 2
    "a remark"


def g(a):
    return
    yield a
