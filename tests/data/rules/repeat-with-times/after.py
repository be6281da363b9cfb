def f(n):
    print('#' * (n + 1))
    line = '-' * (n - 1)
    return line, [0] * n
