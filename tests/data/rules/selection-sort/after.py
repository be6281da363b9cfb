def f(pairs):
    pairs = list(pairs)
    return sorted(pairs, key=lambda p: p[1], reverse=True)


def g(xs):
    xs = list(xs)
    done = sorted(xs)
    return done[:2]
