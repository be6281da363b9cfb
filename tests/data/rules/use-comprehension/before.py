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


def h(xs, pairs):
    sizes = set()
    for x in xs:
        sizes.add(len(str(x)))
    table = {}
    for a, b in pairs:
        table[b] = a
    both = []
    for i in range(len(xs)):
        both.append((xs[i], pairs[i]))
    return sorted(sizes), table, both
