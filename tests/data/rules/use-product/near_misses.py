def f(n):
    for i in range(n):
        for j in range(i):
            for k in range(n):
                print(i, j, k)
