def f(s):
    return s.startswith("a") or s.endswith("b")
