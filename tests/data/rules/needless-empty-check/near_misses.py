def f(xs):
    if not xs:
        return -1
    for x in xs:
        print(x)
    return len(xs)


def g(xs):
    if not xs:
        return 0
    return xs[0]


def gives_the_same_list(xs):
    if not xs:
        return xs
    return sorted(xs)


def has_no_largest(xs):
    if len(xs) == 0:
        return 0
    return max(xs)


def negative_counts_too(n):
    total = 5
    if n > 0:
        total += n
    return total


def guards_against_none(xs=None):
    if xs:
        for x in xs:
            print(x)
