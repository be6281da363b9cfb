def f(xs):
    max = xs[0]
    for x in xs:
        if x > max:
            max = x
    print(max)


def g(pairs):
    best = pairs[0]
    for i in range(1, len(pairs)):
        if best[1] > pairs[i][1]:
            best = pairs[i]
    return best


def last_of_equals(pairs):
    best = pairs[0]
    for p in pairs:
        if p[1] >= best[1]:
            best = p
    return best


def from_zero(xs):
    top = 0
    for x in xs:
        if x > top:
            top = x
    return top


def only_key(pairs):
    top = pairs[0][1]
    for p in pairs[1:]:
        if p[1] > top:
            top = p[1]
    return top


def position(xs):
    at = 0
    for i in range(len(xs)):
        if xs[i] < xs[at]:
            at = i
    return at


def with_key(pairs):
    age = pairs[0][1]
    oldest = pairs[0]
    for p in pairs:
        if p[1] > age:
            age = p[1]
            oldest = p
    return oldest
