from collections import Counter

def f(s):
    return dict(Counter(s))
