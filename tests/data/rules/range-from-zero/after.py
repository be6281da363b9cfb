def f(n):
    return list(range(n))
