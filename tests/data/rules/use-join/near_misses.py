def f(s):
    text = ""
    for c in s:
        text = c + text
    return text
