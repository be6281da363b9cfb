def f(xs):
    n = 0
    for x in xs:
        if x == n:
            n += 1
    return n


def iterator_has_no_count(xs, a):
    n = 0
    for x in map(abs, xs):
        if x == a:
            n += 1
    return n


def would_count_substrings(s: str):
    return sum(1 for c in s if c == "ab")
