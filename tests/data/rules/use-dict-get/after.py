def f(s):
    seen = {}
    for c in s:
        seen[c] = seen.get(c, 0) + 1
    print("a", seen.get("a", 0))


def g(pairs, a):
    groups, totals = {}, {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
        totals[key] = totals.get(key, 0) + value
    return totals, groups.get(a)


def h(pairs, a):
    table = dict(pairs)
    print(table.get(a) == 1)
    return table.get(a, -1)
