def f(a):
    if a < 1:
        a = -a
    return a
