def f(s):
    a, b = (x for x in s[:2])
    return a, b, [w for w in s.split()], [c for c in s]
