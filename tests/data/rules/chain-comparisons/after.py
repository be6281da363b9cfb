def f(a, b, c):
    print(a < b < c, a == b == c == 0, not a <= b <= c)
    print(c <= a <= 4 - c and b > 0)


def g(a, xs):
    return len(xs) > a >= xs[0]
