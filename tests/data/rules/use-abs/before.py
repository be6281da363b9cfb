def f(a):
    if a < 0:
        a = -a
    return a
