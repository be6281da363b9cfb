def f(xs):
    positive = [x for x in xs if x > 0]
    return [12 // number for number in positive if number != 2]


def h(pairs, a):
    seconds = tuple(pair[1] for pair in pairs if pair[0] == a)
    return any(second > 0 for second in seconds)


def g(s):
    return "".join(c * 2 for c in [letter for letter in s if letter != " "])
