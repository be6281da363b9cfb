def f(xs):
    doubled = []
    # positives only
    for x in xs:
        if x > 0:
            doubled.append(2 * x)  # twice
    return doubled


def g(pairs):
    firsts = ()
    for p in pairs:
        firsts += (p[0],)
    print(firsts)
