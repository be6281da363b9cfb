def f(s, xs):
    print(set("ab") <= set(s), not set(s) <= set("ab"))
    return set(xs).isdisjoint({1, 2})
