def f(xs):
    while True:
        x = xs.pop()  # the next one
        if x == 0:
            break
        print(x)


def g(n):
    while 1:
        if n <= 0:
            break
        else:
            n -= 2
    return n


def h(n):
    while True:
        if n < 0:
            return n
        n -= 2


def k(s, n):
    while True:
        if n >= len(s) or not s[n].isalpha():
            break
        n += 1
    return n
