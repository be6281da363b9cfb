def f(xs):
    for i in range(len(xs)):
        xs[i] += 1
        print(i, xs[i])
