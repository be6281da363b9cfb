from operator import add, mul, sub

def f(s, a, b):
    operations = {"a": add, "b": sub, "B": mul}
    for op in s:
        if op == "?":
            break
        elif op in operations:
            print(operations[op](a, b))


def g(n):
    table = {1: "one", 2: "two", 3: "three"}
    return table.get(n, "many")


def h(n):
    table = {1: "I", 2: "II", 3: "III"}
    if n in table:
        print(table[n])


def k(n):
    size_by_n = {0: "small", 1: "small", 2: "medium", 3: "large"}
    size = size_by_n.get(n, "none")
    return size


def total(s, n):
    result = 1
    operations = {"a": add, "b": sub, "B": mul}
    for step in s:
        if step in operations:
            result = operations[step](result, n)
    return result


def beside_other_cases(n, xs):
    table = {1: 5, 2: 0, 3: 1}
    if n == 0:
        found = len(xs)
    else:
        found = xs.count(table.get(n, 2))
    return found
