def would_lose_a_comment(a, b):
    return "{} {}".format(
        a,  # first
        b,
    )
