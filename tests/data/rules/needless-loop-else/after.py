def f(xs):
    for x in xs:  # each
        print(x)
    # afterwards
    print("done")
