def f(s):
    if s.isupper():
        if s.endswith("?"):
            return "calm down"
        return "whoa"
    return "whatever"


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
