def f(xs, a):
    return a in xs


def g(xs):
    fine = all(x >= 0 for x in xs)
    print(fine)


def h(xs):
    if any(x % 2 == 0 for x in xs):
        print("even")
    else:
        print("odd")


def long_line(pairs, a):
    return any(
        pair_of_numbers[0] == a and pair_of_numbers[1] > pair_of_numbers[0] + 1
        for pair_of_numbers in pairs
    )


def k(xs, a):
    return a in xs, not any(x > a for x in xs)


def with_a_temporary(pairs):
    return any(pair[0] - pair[1] > 1 for pair in pairs)
