def f(s):
    seen = {}
    for c in s:
        if c in seen:
            seen[c] += 1
        else:
            seen[c] = 1
    if "a" not in seen:
        print("a", 0)
    else:
        print("a", seen["a"])


def g(pairs, a):
    groups, totals = {}, {}
    for key, value in pairs:
        if key not in groups:
            groups[key] = []
        groups[key].append(value)
        if not key in totals:
            totals[key] = 0
        totals[key] += value
    return totals, groups[a] if a in groups else None


def h(pairs, a):
    table = dict(pairs)
    print(a in table and table[a] == 1)
    try:
        return table[a]
    except KeyError:
        return -1
