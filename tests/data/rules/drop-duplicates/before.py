def f(xs):
    seen = []
    for x in xs:
        if x in seen:
            continue
        seen += [x]
    return seen


def g(xs):
    class Bag:
        def __init__(self):
            self.items = []
            for x in xs:
                if x not in self.items:
                    self.items.append(x)

    return Bag().items
