def f(s, a, b, c):
    return "a" in s or "B?" in s or " " in s, a > 0 and b > 0 and c > 0


def g(xs, n):
    return any(x < 0 for x in xs) or any(x >= n for x in xs)
