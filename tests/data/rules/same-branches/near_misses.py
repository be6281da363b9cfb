def both_may_run(a, b):
    if a:
        print("x")
    if b:
        print("x")
