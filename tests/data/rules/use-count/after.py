def f(xs, a):
    return xs.count(a)


def g(pairs, a):
    hits = [item[1] for item in pairs].count(a)  # so far
    print(hits)
