def two_characters(s):
    while s.startswith("ab"):
        s = s[1:]
    return s


def may_be_a_list(xs):
    return len(xs) > 0 and xs[0] == "a"


def halves_are_no_digits(s: str):
    return [c for c in s if c.isalpha() or c.isdigit()]
