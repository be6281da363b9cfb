def second_may_fail(a, xs):
    return a == 0 or a == xs[a]


def guarded(a, xs):
    return a == 0 or not xs or a == max(xs)


def may_be_none(a):
    return a == None or a == a.real
