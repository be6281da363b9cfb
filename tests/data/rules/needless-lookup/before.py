def f(xs, a, s):
    seen, table = set(xs), {1: 1}
    if a not in seen:
        seen.add(a)
    if 2 in seen:
        seen.remove(2)
    if a in table:
        del table[a]
    if a not in table:
        table[a] = []
    if "?" in s:
        s = s.replace("?", "")
    return sorted(seen), table, s
