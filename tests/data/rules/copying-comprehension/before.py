def f(s):
    a, b = (x for x in s[:2])
    return a, b, [w for w in s.split()], [c for c in s]


def g(xs, pairs):
    table = dict(pairs)
    print([table[key] for key in table], [xs[i] for i in range(len(xs) - 1, -1, -1)])
    return {key: xs[i] for i, key in enumerate(pairs)}
