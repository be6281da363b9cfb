def f(s):
    for c in s:
        if c != "a":
            print(c.upper(), end="")
