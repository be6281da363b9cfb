def only_three(n):
    if n > 4:
        return "A"
    if n > 2:
        return "B"
    if n > 0:
        return "C"


def leave_a_loop(xs):
    for x in xs:
        if x % 2 == 0:
            break
        if x % 3 == 0:
            break
        if x % 5 == 0:
            break
        if x % 7 == 0:
            break
        print(x)


def last_case_differs(n):
    if n > 4:
        return "A"
    if n > 3:
        return "B"
    if n > 2:
        return "C"
    if n > 1:
        return "D"
    if n > 0:
        return str(n)


def in_the_wrong_order(n):
    if n > 0:
        return "D"
    if n > 1:
        return "C"
    if n > 2:
        return "B"
    if n > 3:
        return "A"
