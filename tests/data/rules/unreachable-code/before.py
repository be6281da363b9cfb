def f(a):
    return a
    print(a)  # never


def g(a):
    if a:
        return 1
    else:
        return 2
    return 3
