def first_prints_too(xs):
    ys = []
    for x in xs:
        print("read")
        ys.append(x)
    for y in ys:
        print(y)


def needs_the_total(xs):
    ys = []
    total = 0
    for x in xs:
        total += x
        ys.append(x)
    for y in ys:
        print(y - total)


def altered_later(xs):
    rows = []
    for x in xs:
        row = [x]
        rows.append(row)
        row.append(0)
    for each in rows:
        print(each)


def may_print_nothing(xs):
    ys = []
    for x in xs:
        if x < 0:
            return
        ys.append(x)
    for y in ys:
        print(y)


def used_again(xs):
    ys = []
    for x in xs:
        ys.append(x)
    for y in ys:
        print(y)
    return ys
