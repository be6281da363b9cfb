def f(s):
    loud = "".join(c.upper() for c in s)
    packed = "".join([c for c in s if c != " "])
    backwards = ""
    for c in s:
        backwards = c + backwards
    return loud, packed, backwards, "".join("-" if c == " " else c for c in s)


def g(s: str):
    if not s:
        return None
    return all(c.isalpha() for c in s)
