def f(a, b):
    if(a <= b):  # in order
        print(a)
    else:
        # otherwise
        print(b)
