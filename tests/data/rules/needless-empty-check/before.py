def f(xs, a):
    if len(xs) == 0:
        return 0
    else:
        # look for the place
        for i, x in enumerate(xs):
            if a <= x:
                return i
        return len(xs)


def g(s):
    if s == "":
        return ""
    loud = []
    for c in s:
        loud.append(c * 2)
    return "-".join(loud)


def h(xs, n):
    line = "["
    if n > 0:
        line += "=" * n
    if len(xs) > 0:
        for x in xs:
            print(x)
    return line, "[" if n == 1 else "[" + "=" * (n - 1)


def k(s: str, n):
    if len(s) < n:
        s += "." * (n - len(s))
    return len(s) > 0 and s.isalpha()
