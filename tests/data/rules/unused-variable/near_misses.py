LIMIT = 3


def f(xs):
    last = xs.pop()
    return xs


def g(xs):
    previous = 0
    for x in xs:
        print(previous)
        previous = x


def h(a):
    base = a
    return (lambda: base)()
