def f(s):
    seen = {}
    for c in s:
        if c in seen:
            seen[c] += 1
        else:
            seen[c] = 0
    return seen


def default_may_fail(pairs, a):
    table = dict(pairs)
    return table[a] if a in table else 6 // a


def a_list(xs: list, a):
    return xs[a] if a in xs else 0
