def f(s):
    if s.isupper() and s.endswith("?"):
        return "calm down"
    if s.isupper():
        return "whoa"
    return "whatever"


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
