from math import prod

def f(xs):
    return prod(xs)
