import math


def f(a):
    return round(math.sin(math.radians(a)), 6)
