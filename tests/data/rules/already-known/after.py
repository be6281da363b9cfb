def f(a, b):
    if a < b:
        print("less")
    elif a > b:
        print("more")
    else:
        # the only case left
        print("same")


def g(a):
    if a >= 3:
        return "A"
    if a >= 1:
        return "B"


def h(a):
    if a % 2 == 0:
        return "even"
    else:
        return "odd"


def k(xs, n: int):
    if n > 3:
        return n % 4 == 0
    for i in range(len(xs)):
        if xs[i]:
            print(i)
