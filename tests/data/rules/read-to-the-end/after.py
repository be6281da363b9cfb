import sys


def f():
    for line in sys.stdin:
        a, b = line.split()
        print(b, a)


def g():
    for text in sys.stdin:
        word = text.rstrip("\n")
        print(word[::-1])
