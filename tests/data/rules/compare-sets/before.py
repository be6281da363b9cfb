def f(s, xs):
    print(all(letter in s for letter in "ab"), any(c not in "ab" for c in s))
    return all(x not in [1, 2] for x in xs)
