def f(a, b):
    return "é {} {}".format(a, b)
