def f(s):
    return s.startswith(("a", "b")), "é" not in s
