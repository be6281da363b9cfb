def finds_words(s: str):
    return all(word in s for word in ["ab", "B"])


def lists_are_no_keys(xs):
    return all(row in [[1], [2]] for row in [xs])


def long_range(xs):
    return all(x in range(10**9) for x in xs)
