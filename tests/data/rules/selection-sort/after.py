def f(pairs):
    return sorted(pairs, key=lambda p: p[1], reverse=True)


def g(xs):
    done = sorted(xs)
    return done[:2]
