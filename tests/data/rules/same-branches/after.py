def f(a, b):
    if a <= b:
        return 0
    if a > 3 or (b < 0 and a):
        print("far")
    else:
        print("near")
