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


def never_true(a):
    if a > 0:
        return 1
    elif a > 3:
        return 2


def guards_the_next_test(a: int):
    return a != 0 and 6 // a > 1


def need_not_be_whole(a):
    if a <= 1:
        return 1
    elif a >= 2:
        return 2


def another_name(xs):
    same = xs
    if len(xs) == 0:
        same.append(1)
        if len(xs) == 0:
            return 1


def another_sign_was_meant(a):
    return a > 0 and a > 3
