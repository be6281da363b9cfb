def f(s):
    for c in s:
        print(c.swapcase(),end="")
