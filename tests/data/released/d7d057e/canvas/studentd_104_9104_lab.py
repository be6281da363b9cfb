def count(xs):
    found = []
    for x in xs:
        if x == 0:
            found.append(x)
    return len(found)
