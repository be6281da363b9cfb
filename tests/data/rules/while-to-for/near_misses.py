def f(n):
    i = 0
    while i < n:
        print(i)
        i += 1
    return i


def g(xs):
    i = 0
    while i < len(xs):
        xs.pop()
        i += 1


def may_not_be_whole(n):
    i = 0
    while i < n:
        print(i)
        i += 1
