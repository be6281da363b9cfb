def not_true_or_false(xs):
    return sum(1 for x in xs if x % 3)


def several_parts(xs):
    return sum(1 for x in xs if x > 0 and x % 2 == 0)
