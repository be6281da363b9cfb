def f(n):
    squares = [i * i for i in range(n)]
    words = list(map(int, "1 2".split()))
    return squares, words


def g(n):
    for i in range(2):
        print(i)
    return [[i] for i in range(n)]
