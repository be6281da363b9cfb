def f(a):
    return a > 0


def g(a, xs):
    return a not in xs


def h(xs):
    full = bool(xs)
    return full, (len(xs) != 1) + 1


def k(a, xs):
    found = a in xs
    xs.append(bool(a))
    return found, xs


def nested(n):
    return n % 2 == 0 and (n % 4 != 0 or n % 8 == 0)


def in_turn(a, b):
    return a == 0 or (b != 0 and a < b)
