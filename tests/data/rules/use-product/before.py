import itertools


def f(n):
    for i in range(n):
        for j in range(2):
            for k in range(n):
                print(i, j, k)
