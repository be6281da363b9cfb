def f(n):
    if n >= 4:
        return "A"
    elif n >= 3:
        return "B"
    elif n >= 2:
        return "C"
    elif n >= 0:
        return "D"
    else:
        return "F"


def g(n):
    factors = ""
    if n % 2 == 0:
        factors += "two "
    if n % 3 == 0:
        factors += "three "
    if n % 5 == 0:
        factors += "five "
    return factors


def h(n):
    if n < 0:
        size = "none"
    elif n < 1:
        size = "tiny"
    elif n < 2:
        size = "small"
    elif n < 4:
        size = "medium"
    else:
        size = "large"
    return size
