def f(s):
    return s.startswith("a") or s.startswith("b"), not "é" in s
