"""Triples."""
from itertools import combinations
from itertools import product


def f(n):
    for i, j, k in combinations(range(1, n + 1), 3):
        print(i, j, k)


def g(n):
    for i, j, k in product(range(n), range(2), range(n)):
        print(i, j, k)
