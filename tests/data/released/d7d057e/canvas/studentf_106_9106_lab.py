def count(xs):
    n = 1
    for x in xs:
        if x == 0:
            n += 1
    return n
