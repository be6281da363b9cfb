def f(a):
    if a > 0:
        print("up")
    elif a < 0:
        print("down")
    else:
        print("level")
