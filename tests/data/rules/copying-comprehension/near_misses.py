def f(s):
    return [c for c in s if c]
