def f(xs):
    return sorted(xs), dict.fromkeys(xs, 0)
