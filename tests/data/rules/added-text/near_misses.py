def numbers(a, b, c):
    return a + b + c


def nothing_to_convert(s):
    return s + " " + s


def braces(a):
    return "{" + str(a) + "}"


def quotes_inside(s):
    return "is " + str(s == "x") + "."
