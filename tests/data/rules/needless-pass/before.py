def f(a):
    print(a)
    pass
