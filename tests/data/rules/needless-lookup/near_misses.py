def may_be_a_list(xs, a):
    if a in xs:
        xs.remove(a)
    return xs


def value_has_an_effect(xs, a):
    table = {1: 1}
    if a not in table:
        table[a] = xs.pop()
    return table, xs
