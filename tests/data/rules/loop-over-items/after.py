def f(xs):
    doubled = [2 * x for x in xs]
    for first, second in zip(xs, doubled):
        print(first, second)


def g(pairs):
    for pair in reversed(pairs):
        print(pair[0], pair)
