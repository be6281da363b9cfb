def f(xs):
    for x in xs:
        if x:
            print(x)
            break
    else:
        print("none")
