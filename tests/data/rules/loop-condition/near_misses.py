def f(xs):
    while True:
        x = xs.pop()
        print(x)
        if x == 0:
            break
