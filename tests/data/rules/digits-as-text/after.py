def f(n):
    x = abs(n) * 137
    total = 0
    while x > 0:
        total += x % 10
        x = x // 10
    return total


def g(n):
    x = abs(n) * 137
    while x:
        if x % 10 == 7:
            print("lucky")
            break
        x //= 10
