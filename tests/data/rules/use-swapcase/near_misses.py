def drops_the_rest(s):
    for c in s:
        if c.isupper():
            print(c.lower())
        elif c.islower():
            print(c.upper())


def f(s):
    for c in s:
        if c.isupper():
            print(c.upper())
        else:
            print(c.lower())
