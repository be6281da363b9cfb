def f(a, b):
    return b if a else a + 1
