import numpy as np


def f(xs):
    values = np.array(xs)
    for i in range(1, len(values)):
        values[i] = values[i - 1] + 1
    return values


def g(xs):
    values = np.array(xs)
    for i in range(len(values)):
        values[i] = i
    return values


def h(xs):
    return [x * 2 for x in xs], np.array([str(x) for x in xs])
