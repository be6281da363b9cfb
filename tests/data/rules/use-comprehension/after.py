def f(xs):
    # positives only
    # twice
    return [2 * x for x in xs if x > 0]


def g(pairs):
    firsts = tuple(p[0] for p in pairs)
    print(firsts)
