def f(a, b):
    if a > 0:
        if b > 0:
            print(a)
    else:
        print(b)
