def f(a, b, c):
    if a > b:
        a, b = b, a
    if c < b:
        b, c = c, b
    if a > b:
        a, b = b, a
    return a, b, c


def g(a, b):
    if a < b:
        t = a; a = b; b = t
    return a, b
