def f(xs, pairs):
    return xs == [] or pairs == []
