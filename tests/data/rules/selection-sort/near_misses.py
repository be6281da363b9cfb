def reads_emptied_list(xs):
    done = []
    while xs:
        top = max(xs)
        xs.remove(top)
        done.append(top)
    return done, xs


def removes_first(xs):
    done = []
    while xs:
        xs.remove(max(xs))
        done.append(max(xs))
    return done


def empties_its_argument(xs):
    done = []
    while xs:
        done.append(min(xs))
        xs.remove(min(xs))
    return done
