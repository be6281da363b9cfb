def count(values):
    return values.count(0)
