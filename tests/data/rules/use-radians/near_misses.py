import math


def f(a):
    return a * 180 / math.pi
