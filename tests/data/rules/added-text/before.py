def f(a, b, s):
    return s + ": " + str(a) + " é " + str(a + b)
