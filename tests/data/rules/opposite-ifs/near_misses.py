def f(a):
    if a > 0:
        a = -a
    if a <= 0:
        print(a)
