def f(a, b, c, n):
    if (a, c) <= (b, n):
        return "early"
    return "late"


def g(a, b, c, n):
    return (a, c) > (b, n)


def h(a, b):
    return (a.real, a.imag) == (b.real, b.imag)
