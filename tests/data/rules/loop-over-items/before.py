def f(xs):
    doubled = [2 * x for x in xs]
    for i in range(len(xs)):
        print(xs[i], doubled[i])


def g(pairs):
    for i in range(len(pairs) - 1, -1, -1):
        pair = pairs[i]
        print(pair[0], pair)
