def f(a):
    print("Yes" if a > 0 else "No")
