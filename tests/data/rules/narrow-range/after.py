def f(n):
    for i in range(2, n, 2):
        print(i)


def g(a: int, xs):
    for j in range(max(a - 1, 0), min(a + 2, len(xs))):
        print(xs[j])
