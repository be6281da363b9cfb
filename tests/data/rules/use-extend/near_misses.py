def makes_a_new_list(xs, pairs):
    for pair in pairs:
        xs = xs + [pair]
    return xs


def handler_sees_part(s):
    numbers = [0]
    try:
        for letter in s:
            numbers.append(int(letter))
    except ValueError:
        pass
    return numbers


def own_method(xs):
    class Tree:
        def add(self, x):
            print(x)

    def fill(tree):
        for x in xs:
            tree.add(x)

    fill(Tree())
