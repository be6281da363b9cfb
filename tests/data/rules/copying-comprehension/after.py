def f(s):
    a, b = s[:2]
    return a, b, s.split(), list(s)
