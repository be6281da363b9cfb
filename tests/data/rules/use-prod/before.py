def f(xs):
    product = 1
    for x in xs:
        product *= x
    return product
