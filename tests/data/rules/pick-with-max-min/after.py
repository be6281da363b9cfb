def f(a, b):
    print(min(a, b), max(a, b))
    a = max(a, b)
    return min(a, 2)
