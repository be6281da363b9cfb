def leaves_a_space(xs):
    for x in xs:
        print(x, end=" ")
    print()
