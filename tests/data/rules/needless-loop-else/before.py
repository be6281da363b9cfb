def f(xs):
    for x in xs:  # each
        print(x)
    # afterwards
    else:
        print("done")
