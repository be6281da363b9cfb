def f(n):
    for _ in range(n):
        print("hi")
