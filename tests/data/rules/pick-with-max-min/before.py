def f(a, b):
    if a > b:
        print(b, a)
    else:
        print(a, b)
    if b > a:
        a = b
    return a if a < 2 else 2
