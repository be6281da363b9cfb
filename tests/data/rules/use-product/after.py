import itertools


def f(n):
    for i, j, k in itertools.product(range(n), range(2), range(n)):
        print(i, j, k)
