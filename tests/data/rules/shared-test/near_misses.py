def else_needs_both_tests(a, b, c):
    if a and b:
        print(1)
    elif a and c:
        print(2)
    else:
        print(3)


def guarded(a, b, xs):
    if a > 0 and xs[0] == 1:
        return 1
    if b > 0 and xs[0] == 1:
        return 2


def both_may_run(a, b):
    if a and b:
        print(1)
    if a:
        print(2)
