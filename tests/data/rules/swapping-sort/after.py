def f(pairs):
    pairs.sort(key=lambda item: item[1], reverse=True)
    return pairs


def g(xs):
    xs.sort()
    return xs
