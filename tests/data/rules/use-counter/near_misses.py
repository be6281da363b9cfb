def counts_keys(pairs):
    table = {a: b for a, b in pairs}
    counts = {}
    for key in table:
        counts[key] = counts.get(key, 0) + 1
    return counts
