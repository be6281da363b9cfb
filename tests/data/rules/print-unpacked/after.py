def f(xs):
    print(*xs)


def g(xs):
    print("", *xs)


def h(a):
    row = [a, 2, 3]
    print(*row)


def k(xs):
    print("", *xs)
