def f(xs):
    largest = max(xs)
    print(largest)


def g(pairs):
    return min(pairs, key=lambda pair: pair[1])


def last_of_equals(pairs):
    return max(reversed(pairs), key=lambda p: p[1])


def from_zero(xs):
    return max([0, *xs])


def only_key(pairs):
    return max(p[1] for p in pairs)


def position(xs):
    return min(range(len(xs)), key=lambda i: xs[i], default=0)


def with_key(pairs):
    return max(pairs, key=lambda p: p[1])
