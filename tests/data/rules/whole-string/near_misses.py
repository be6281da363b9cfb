def last_sigma(s):
    return "".join(c.lower() for c in s)


def may_be_empty(s: str):
    return all(c.isalpha() for c in s)


def not_one_character(s):
    return "".join(c for c in s if c != "ab")


def words(s):
    return "".join(word.upper() for word in s.split())
