def f(xs):
    doubled = [2 * x for x in xs]
    for first, second in zip(xs, doubled):
        print(first, second)
