def f(a, b, c):
    print(a < b and b < c, a == 0 and b == 0 and c == 0, b < a or b > c)
    print(a >= 0 and b > 0 and a <= 4, a == b and a == c)


def g(a, xs):
    return a < len(xs) and a >= xs[0]
