def leaves_inner_loop(n):
    for i in range(n):
        for j in range(i + 1, n):
            print(i, j)
            break


def stops_too_early(n):
    for i in range(n - 2):
        for j in range(i + 1, n):
            print(i, j)


def depends_on_the_outer_loop(n):
    for i in range(n):
        for j in range(i):
            for k in range(n):
                print(i, j, k)


def limit_may_fail(n, xs):
    for i in range(n):
        for j in range(xs[0]):
            for k in range(n):
                print(i, j, k)
