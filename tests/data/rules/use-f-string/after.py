def f(a, b):
    return f"é {a} {b}"
