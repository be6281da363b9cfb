def f(xs):
    text = ''
    for x in xs:
        text += str(x)
    return text
