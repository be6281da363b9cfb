def f(s):
    if s.isupper():
        print(s)
