def f(a, b):
    if a > b:
        print(a, 1)
    else:
        print(b, 2)
