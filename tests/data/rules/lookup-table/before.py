def f(s, a, b):
    for op in s:
        if op == "?":
            break
        elif op == "a":
            print(a + b)
        elif op == "b":
            print(a - b)
        elif op == "B":
            print(a * b)


def g(n):
    if n == 1:
        return "one"
    elif n == 2:
        return "two"
    elif n == 3:
        return "three"
    else:
        return "many"


def h(n):
    if n == 1:
        print("I")
    if n == 2:
        print("II")
    if n == 3:
        print("III")


def k(n):
    match n:
        case 0 | 1:
            size = "small"
        case 2:
            size = "medium"
        case 3:
            size = "large"
        case _:
            size = "none"
    return size


def total(s, n):
    result = 1
    for step in s:
        if step == "a":
            result += n
        elif step == "b":
            result -= n
        elif step == "B":
            result *= n
    return result


def beside_other_cases(n, xs):
    if n == 0:
        found = len(xs)
    elif n == 1:
        found = xs.count(5)
    elif n == 2:
        found = xs.count(0)
    elif n == 3:
        found = xs.count(1)
    else:
        found = xs.count(2)
    return found
