def f(n):
    for i in range(1, n):
        if i % 2 == 0:
            print(i)


def g(a: int, xs):
    for j in range(a - 1, a + 2):
        if j < 0 or j >= len(xs):
            continue
        print(xs[j])
