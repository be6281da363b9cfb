def only_two(s):
    return "a" in s or "b" in s


def later_ones_may_fail(xs):
    return xs[0] > 0 and max(xs) > 0 and xs[2] > 0


def one_is_there_twice(a, b):
    return a > 0 and b > 0 and a > 0
