def f(a, b):
    return a if a else b
