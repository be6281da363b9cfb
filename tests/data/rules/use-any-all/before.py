def f(xs, a):
    for x in xs:
        if x == a:
            return True
    return False


def g(xs):
    fine = True
    for x in xs:
        if x < 0:
            fine = False
            break
    print(fine)


def h(xs):
    for x in xs:
        if x % 2 == 0:
            print("even")
            break
    else:
        print("odd")


def long_line(pairs, a):
    for pair_of_numbers in pairs:
        if pair_of_numbers[0] == a and pair_of_numbers[1] > pair_of_numbers[0] + 1:
            return True
    return False


def k(xs, a):
    return any(x == a for x in xs), len([x for x in xs if x > a]) == 0


def with_a_temporary(pairs):
    for pair in pairs:
        gap = pair[0] - pair[1]
        if gap > 1:
            return True
    return False
