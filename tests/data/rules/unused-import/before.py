import sys


def f(a):
    return a
