def f(n: int):
    for i in range(1, n + 1):
        print(i)
