import math


def f(a):
    return math.floor(a)
