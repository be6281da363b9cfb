def f(a):
    if a > 0:
        print("Yes")
    else:
        print("No")
