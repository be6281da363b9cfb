def f(pairs):
    pairs = list(pairs)
    done = []
    while pairs:
        top = max(pairs, key=lambda p: p[1])
        pairs.remove(top)
        done.append(top)
    return done


def g(xs):
    xs = list(xs)
    done = []
    for _ in range(len(xs)):
        done.append(min(xs))
        xs.remove(min(xs))
    return done[:2]
