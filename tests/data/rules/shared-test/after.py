def f(s):
    if "a" in s:
        if len(s) > 2:
            return "long"
        return "short"
    return "none"


def g(a, b, c):
    if a > 0:
        if b > 1:
            print("both")
        elif c > 1:
            print("other")


def h(a, b):
    if a:
        if b:
            print("both")
        else:
            print("first")
    else:
        print("neither")
