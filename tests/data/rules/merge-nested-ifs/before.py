def f(a, b):
    if a > 0 or b > 2:
        if b > 0:
            print("""two
        lines""")
