def f(xs):
    for i in range(len(xs) - 1):
        print(xs[i], end=" ")
    print(xs[-1])


def g(xs):
    for x in xs:
        print("", x, end="")
    print()


def h(a):
    row = [a, 2, 3]
    for i in range(len(row)):
        if i == len(row) - 1:
            print(row[i])
        else:
            print(row[i], end=" ")


def k(xs):
    for x in xs:
        print(" ", end="")
        print(x, end="")
    print()
