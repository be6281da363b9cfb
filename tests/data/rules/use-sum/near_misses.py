def f(xs):
    total = 0
    for x in xs:
        total += total + x
    return total


def g(xs, sum):
    total = 0
    for x in xs:
        total += x
    return total
