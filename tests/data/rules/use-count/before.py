def f(xs, a):
    n = 0
    for x in xs:
        if a == x:
            n = n + 1
    return n


def g(pairs, a):
    hits = 0  # so far
    for i in range(len(pairs)):
        if pairs[i][1] == a:
            hits += 1
    print(hits)


def h(xs, s: str):
    return sum(x == 1 for x in xs), len([c for c in s if c == "a"])


def k(xs, a):
    hits = 0
    i = 0
    while i < len(xs):
        if xs[i] == a:
            hits += 1
        i += 1
    return hits
