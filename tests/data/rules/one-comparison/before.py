def f(a, b):
    return a < b or b == a
