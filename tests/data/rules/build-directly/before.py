def f(n):
    squares = [0] * n
    for i in range(n):
        squares[i] = i * i
    words = "1 2".split()
    for i in range(len(words)):
        words[i] = int(words[i])
    return squares, words
