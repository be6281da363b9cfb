def f(a, b, c, n):
    if a < b:
        return "early"
    elif a == b and c <= n:
        return "early"
    return "late"


def g(a, b, c, n):
    return a > b or (b == a and c > n)


def h(a, b):
    return a.real == b.real and a.imag == b.imag
