def f(a, b, c):
    print(a < b < c, a == b == c == 0, not a <= b <= c)
    print(0 <= a <= 4 and b > 0, b == a == c)


def g(a, xs):
    return len(xs) > a >= xs[0]
