def f(xs):
    for i in range(len(xs)):
        xs[0] = xs[i] + 1
        print(xs[i])
