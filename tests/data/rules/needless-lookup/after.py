def f(xs, a, s):
    seen, table = set(xs), {1: 1}
    seen.add(a)
    seen.discard(2)
    table.pop(a, None)
    table.setdefault(a, [])
    s = s.replace("?", "")
    return sorted(seen), table, s
