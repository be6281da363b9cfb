def f(a):
    if a < -1:
        raise ValueError("too small")


def g(a):
    if a < -1:
        raise ValueError("too small")


def another_message(a):
    if a < -1:
        raise ValueError("negative")
