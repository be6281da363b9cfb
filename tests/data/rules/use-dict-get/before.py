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
