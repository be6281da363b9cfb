def reads_loop_variable(xs):
    top = xs[0]
    for x in xs:
        if x > top:
            top = x
    return top, x


def other_fields(pairs):
    best = pairs[0]
    for p in pairs:
        if p[0] > best[1]:
            best = p
    return best


def changed_between(xs):
    top = xs[0]
    xs.pop(0)
    for x in xs:
        if x > top:
            top = x
    return top
