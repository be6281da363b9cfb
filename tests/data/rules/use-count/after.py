def f(xs, a):
    return xs.count(a)


def g(pairs, a):
    hits = [pair[1] for pair in pairs].count(a)  # so far
    print(hits)


def h(xs, s: str):
    return xs.count(1), s.count("a")


def k(xs, a):
    return xs.count(a)
