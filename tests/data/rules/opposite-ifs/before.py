def f(a, b):
    if(a <= b):  # in order
        print(a)
    # otherwise
    if a > b:
        print(b)
