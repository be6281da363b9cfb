def f(xs):
    a, b = [str(x) for x in xs[:2]]
    return a, b, [abs(x) for x in xs], sum(abs(x) for x in xs), "".join([str(x) for x in xs])
