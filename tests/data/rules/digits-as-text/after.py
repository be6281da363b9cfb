def f(n):
    x = abs(n) * 137
    return sum(map(int, str(x)))


def g(n):
    x = abs(n) * 137
    if "7" in str(x):
        print("lucky")
