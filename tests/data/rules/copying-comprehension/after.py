def f(s):
    a, b = s[:2]
    return a, b, s.split(), list(s)


def g(xs, pairs):
    table = dict(pairs)
    print(list(table.values()), list(xs[::-1]))
    return dict(zip(pairs, xs))
