def leaves_inner_loop(n):
    for i in range(n):
        for j in range(i + 1, n):
            print(i, j)
            break


def stops_too_early(n):
    for i in range(n - 2):
        for j in range(i + 1, n):
            print(i, j)
