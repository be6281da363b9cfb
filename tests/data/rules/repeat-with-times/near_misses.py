def rows_must_not_be_shared(n):
    return [[] for _ in range(n)]


def f(n):
    for i in range(n):
        print(i, end="")
