def f(s):
    loud = s.upper()
    packed = s.replace(" ", "")
    backwards = s[::-1]
    return loud, packed, backwards, s.replace(" ", "-")


def g(s: str):
    if not s:
        return None
    return s.isalpha()
