import math


def f(a):
    return round(math.sin(a * math.pi / 180), 6)
