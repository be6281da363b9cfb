def f(xs):
    return list(dict.fromkeys(xs))


def g(xs):
    class Bag:
        def __init__(self):
            self.items = list(dict.fromkeys(xs))

    return Bag().items
