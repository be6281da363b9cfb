def f(a):
    if a > 0:
        return 1
    return 0


def g(a):
    if a > 0:
        print(a)
        return True
    return False
