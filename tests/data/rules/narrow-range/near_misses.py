def two_of_three(n):
    for i in range(n):
        if i % 3 != 0:
            print(i)


def limit_moves(n: int):
    for i in range(5):
        if i < n:
            n -= 1
    return n


def may_not_be_whole(a):
    for i in range(5):
        if i < a:
            print(i)
