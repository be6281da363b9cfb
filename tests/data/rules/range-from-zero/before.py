def f(n):
    return list(range(0, n))
