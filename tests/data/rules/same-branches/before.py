def f(a, b):
    if a < b:
        return 0
    if a == b:
        return 0
    if a > 3:
        print("far")
    elif b < 0 and a:
        print("far")
    else:
        print("near")
