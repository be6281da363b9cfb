def f(xs, pairs):
    both = list(xs)
    for pair in pairs:
        both.append(pair)
    seen = {0}
    for x in xs:
        seen.add(x)
    table, more = {0: 0}, dict(pairs)
    for key, value in more.items():
        table[key] = value
    return both, sorted(seen), table
