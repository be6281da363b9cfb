def f(xs, a):
    # look for the place
    for i, x in enumerate(xs):
        if a <= x:
            return i
    return len(xs)


def g(s):
    loud = []
    for c in s:
        loud.append(c * 2)
    return "-".join(loud)


def h(xs, n):
    line = "["
    line += "=" * n
    for x in xs:
        print(x)
    return line, "[" + "=" * (n - 1)


def k(s: str, n):
    s += "." * (n - len(s))
    return s.isalpha()
