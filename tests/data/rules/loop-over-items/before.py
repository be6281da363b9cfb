def f(xs):
    doubled = [2 * x for x in xs]
    for i in range(len(xs)):
        print(xs[i], doubled[i])
