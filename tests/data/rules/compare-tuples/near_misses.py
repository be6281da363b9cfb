def other_direction(a, b, c, n):
    return a < b or (a == b and c > n)


def no_tie(a, b, c, n):
    return a <= b or (a == b and c < n)


def second_may_fail(a, b, xs):
    return a < b or (a == b and xs[0] < xs[1])
