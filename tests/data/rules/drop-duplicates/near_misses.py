def f(xs):
    seen = [0]
    for x in xs:
        if x not in seen:
            seen.append(x)
    return seen


def g(xs):
    seen = []
    for x in xs:
        if x not in seen:
            seen.append(-x)
    return seen
