def f(n):
    sums = [0] * n
    for i in range(n):
        sums[i] = sums[i - 1] + i
    return sums


def g(n):
    row = [0] * (n + 1)
    for i in range(n):
        row[i] = i
    return row
