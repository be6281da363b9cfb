def f(a, b, c):
    return a < b or a == c
