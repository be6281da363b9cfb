def f(xs):
    seen = []
    for x in xs:
        if x in seen:
            continue
        seen += [x]
    return seen
