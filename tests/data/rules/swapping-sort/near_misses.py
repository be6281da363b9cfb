def reorders_ties(pairs):
    for i in range(len(pairs)):
        for j in range(i + 1, len(pairs)):
            if pairs[i][1] > pairs[j][1]:
                pairs[i], pairs[j] = pairs[j], pairs[i]
    return pairs


def few_passes(xs, n):
    for i in range(n):
        for j in range(len(xs) - 1):
            if xs[j] > xs[j + 1]:
                xs[j], xs[j + 1] = xs[j + 1], xs[j]
    return xs
