def f(n):
    print('#' * (n + 1))
    line = '-' * (n - 1)
    return line, [0] * n


def g(xs, a):
    rule = "-" * len(xs)
    return rule, [a] * 3
