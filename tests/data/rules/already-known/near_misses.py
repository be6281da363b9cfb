def changed_between(a):
    if a > 0:
        return 1
    a += 5
    if a <= 0:
        return 2


def changed_in_loop(a):
    if a < 3:
        for _ in range(5):
            if a < 3:
                print(a)
            a += 1


def f(a, b):
    if a < b:
        return 1
    elif a > b:
        return 2
