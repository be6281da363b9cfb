def f(a, b, s):
    return f"{s}: {a} é {a + b}"
