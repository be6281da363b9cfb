def f(a, n):
    return a == 0 or a == n - 1, a != 1 and a != 2 and n > 0
