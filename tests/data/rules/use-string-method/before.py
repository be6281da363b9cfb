def f(s: str, n):
    print(len(s) > 0 and s[-1] == "?", [c for c in s if c.isalpha() or c.isnumeric()])
    while s and s[0] == " ":
        s = s[1:]
    if s.endswith("?"):
        s = s[:-1]
    while len(s) < n:
        s = "0" + s
    return s
