def f(xs):
    for i in range(len(xs)):
        print(i, xs[i])


def g(s):
    for i in range(len(s)):
        letter = s[i]
        print(i, letter)
