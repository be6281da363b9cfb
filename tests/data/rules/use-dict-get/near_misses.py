def f(s):
    seen = {}
    for c in s:
        if c in seen:
            seen[c] += 1
        else:
            seen[c] = 0
    return seen
