def f(xs):
    for i, item in enumerate(xs):
        print(i, item)


def g(s):
    for i, letter in enumerate(s):
        print(i, letter)
