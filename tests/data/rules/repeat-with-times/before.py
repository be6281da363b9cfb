def f(n):
    for _ in range(n + 1):
        print('#', end='')
    print()
    line = ''
    for i in range(1, n):
        line += '-'
    return line, [0 for _ in range(n)]


def g(xs, a):
    rule = ""
    for x in xs:
        rule += "-"
    return rule, [a for _ in range(3)]
