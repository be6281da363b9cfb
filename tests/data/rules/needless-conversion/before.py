def f(xs):
    return sorted(list(xs)), {x: 0 for x in xs}
