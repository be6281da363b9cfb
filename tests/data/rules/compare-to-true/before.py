def f(s):
    if s.isupper() == True:
        print(s)
