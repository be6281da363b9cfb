def f(n, a):
    if n == 1:
        return 6 // a
    elif n == 2:
        return a
    elif n == 3:
        return a + 1


def each_feeds_the_next(n):
    if n == 1:
        n = 2
    if n == 2:
        n = 3
    if n == 3:
        n = 4
    return n
