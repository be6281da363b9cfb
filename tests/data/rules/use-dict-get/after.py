def f(s):
    seen = {}
    for c in s:
        seen[c] = seen.get(c, 0) + 1
    print("a", seen.get("a", 0))
