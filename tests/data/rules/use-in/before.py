def f(a, n):
    return a == 0 or a == n - 1, a != 1 and a != 2 and n > 0


def g(a, b, n):
    return a == 0 or b == 0 or a == n or b == n - 1


def h(a):
    return a in (1, 2) or a == 4
