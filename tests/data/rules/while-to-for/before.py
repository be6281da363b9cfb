def f(n: int):
    i = 1
    while i <= n:
        print(i)
        i += 1
