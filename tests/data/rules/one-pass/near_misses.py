def read_again(xs):
    positive = [x for x in xs if x > 0]
    doubled = [2 * x for x in positive]
    return doubled, positive


def prints(xs):
    kept = [x for x in xs if not print(x)]
    return [print(-x) for x in kept]
