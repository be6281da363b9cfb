def f(s):
    loud = s.upper()
    print(s.swapcase())
    return loud
