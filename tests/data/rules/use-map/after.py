def f(xs):
    a, b = map(str, xs[:2])
    return a, b, [abs(x) for x in xs], sum(map(abs, xs)), "".join(map(str, xs))
