import numpy as np


def f(xs):
    values = np.array([1, *xs])
    return (values * 2)[(values > 0) & (values < 4)]


def g(xs, n):
    values = np.array(xs)
    values[values < n] = 0
    return values


def h(a, b):
    grid, out = np.array([[a, b], [b, 1]]), np.zeros((2, 2))
    out[:] = abs(grid) + a
    return out
