def f(s):
    loud = ""
    for c in s:
        loud += c.upper()
    for c in s:
        print(c.swapcase(), end="")
    print()
    return loud
