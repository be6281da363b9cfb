def f(a, b):
    if a < b:
        print("less")
    elif a > b:
        print("more")
    # the only case left
    elif b == a:
        print("same")


def g(a):
    if a >= 3:
        return "A"
    if a >= 1 and a < 3:
        return "B"


def h(a):
    if a % 2 == 0:
        return "even"
    elif a % 2 == 1:
        return "odd"


def k(xs, n: int):
    if n != 0 and n > 3:
        return n % 4 == 0 and n % 2 == 0
    for i in range(len(xs)):
        if i >= 0 and xs[i]:
            print(i)
