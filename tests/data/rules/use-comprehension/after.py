def f(xs):
    # positives only
    # twice
    return [2 * x for x in xs if x > 0]


def g(pairs):
    firsts = tuple(p[0] for p in pairs)
    print(firsts)


def h(xs, pairs):
    sizes = {len(str(x)) for x in xs}
    table = {b: a for a, b in pairs}
    both = [(first, pair) for first, pair in zip(xs, pairs)]
    return sorted(sizes), table, both
