def f(xs):
    for x in xs:
        if x > 0:
            print(x)
        else:
            continue
        print("positive")
