"""Triples."""


def f(n):
    for i in range(1, n - 1):
        for j in range(i + 1, n):
            for k in range(j + 1, n + 1):
                print(i, j, k)


def g(n):
    for i in range(n):
        for j in range(2):
            for k in range(n):
                print(i, j, k)
