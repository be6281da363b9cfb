def f(a):
    a = abs(a)
    return a
