def f(pairs, xs):
    return sum(1 for a, b in pairs if a != b), len([x for x in xs if x > 0])
