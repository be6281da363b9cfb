def f(pairs):
    swapped = True
    while swapped:
        swapped = False
        for i in range(len(pairs) - 1):
            if pairs[i][1] < pairs[i + 1][1]:
                pairs[i], pairs[i + 1] = pairs[i + 1], pairs[i]
                swapped = True
    return pairs


def g(xs):
    n = len(xs)
    for i in range(n):
        for j in range(i + 1, n):
            if xs[i] > xs[j]:
                t = xs[i]
                xs[i] = xs[j]
                xs[j] = t
    return xs
