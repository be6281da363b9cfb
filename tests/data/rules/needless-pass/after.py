def f(a):
    print(a)
