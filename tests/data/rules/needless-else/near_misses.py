def f(a, b):
    if a:
        print(a)
    elif b:
        return b
    else:
        print(b)
        print(a)
