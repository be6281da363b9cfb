def f(xs):
    # the next one
    while (x := xs.pop()) != 0:
        print(x)


def g(n):
    while n > 0:
        n -= 2
    return n


def h(n):
    while n >= 0:
        n -= 2
    return n


def k(s, n):
    while n < len(s) and s[n].isalpha():
        n += 1
    return n
