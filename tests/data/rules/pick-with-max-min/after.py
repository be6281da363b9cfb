def f(a, b):
    print(min(a, b), max(b, a))
    a = max(a, b)
    return min(2, a)
