def f(s: str, n):
    print(s.endswith("?"), [c for c in s if c.isalnum()])
    s = s.lstrip(" ")
    s = s.removesuffix("?")
    s = s.rjust(n, "0")
    return s
