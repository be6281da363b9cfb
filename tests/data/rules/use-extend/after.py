def f(xs, pairs):
    both = list(xs)
    both.extend(pairs)
    seen = {0}
    seen.update(xs)
    table, more = {0: 0}, dict(pairs)
    table.update(more)
    return both, sorted(seen), table
