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
    if n in table:
        return table[n]
    else:
        return "many"


def h(n):
    lookup = {1: "I", 2: "II", 3: "III"}
    if n in lookup:
        print(lookup[n])
