"""Triples."""
from itertools import combinations


def f(n):
    for i, j, k in combinations(range(1, n + 1), 3):
        print(i, j, k)
