import sys


def f():
    while True:
        try:
            a, b = input().split()
        except EOFError:
            break
        print(b, a)


def g():
    while True:
        try:
            word = input()
        except:
            break
        print(word[::-1])
