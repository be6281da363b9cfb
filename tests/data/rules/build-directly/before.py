def f(n):
    squares = [0] * n
    for i in range(n):
        squares[i] = i * i
    words = "1 2".split()
    for i in range(len(words)):
        words[i] = int(words[i])
    return squares, words


def g(n):
    rows = [[] for i in range(n)]
    for i in range(2):
        print(i)
    for i in range(n):
        rows[i] = [i]
    return rows
