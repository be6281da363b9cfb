def uses_the_product(xs):
    product = 1
    for x in xs:
        product *= x + product
    return product
