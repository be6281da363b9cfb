def f(xs):
    for i, item in enumerate(xs):
        print(i, item)
