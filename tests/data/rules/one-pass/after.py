def f(xs):
    return [12 // x for x in xs if x > 0 and x != 2]


def h(pairs, a):
    return any(pair[1] > 0 for pair in pairs if pair[0] == a)


def g(s):
    return "".join(letter * 2 for letter in s if letter != " ")
