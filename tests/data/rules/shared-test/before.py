def f(s):
    if "a" in s and len(s) > 2:
        return "long"
    if "a" in s:
        return "short"
    return "none"


def g(a, b, c):
    if b > 1 and a > 0:
        print("both")
    elif c > 1 and a > 0:
        print("other")


def h(a, b):
    if a and b:
        print("both")
    elif a:
        print("first")
    else:
        print("neither")
