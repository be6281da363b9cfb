def f(s, a, b, c):
    return any(part in s for part in ("a", "B?", " ")), all(value > 0 for value in (a, b, c))


def g(xs, n):
    return any(x < 0 or x >= n for x in xs)
