def f(xs):
    sizes = []
    for x in xs:
        sizes.append(len(sizes))
    return sizes
