def prints_what_is_left(n):
    x = abs(n) * 137
    while x:
        if x % 10 == 7:
            print(x)
            break
        x //= 10
