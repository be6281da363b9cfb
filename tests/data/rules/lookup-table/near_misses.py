def f(n, a):
    if n == 1:
        return 6 // a
    elif n == 2:
        return a
    elif n == 3:
        return a + 1
