import numpy as np


def f(xs):
    values = np.array([1, *xs])
    return np.array([value * 2 for value in values if value > 0 and value < 4])


def g(xs, n):
    values = np.array(xs)
    for i in range(len(values)):
        if values[i] < n:
            values[i] = 0
    return values


def h(a, b):
    grid, out = np.array([[a, b], [b, 1]]), np.zeros((2, 2))
    for i in range(grid.shape[0]):
        for j in range(grid.shape[1]):
            out[i, j] = abs(grid[i][j]) + a
    return out
