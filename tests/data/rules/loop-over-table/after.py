def f(n):
    limits = [(4, "A"), (3, "B"), (2, "C"), (0, "D")]
    for limit, result in limits:
        if n >= limit:
            return result
    return "F"


def g(n):
    factors = ""
    divisors = [(2, "two "), (3, "three "), (5, "five ")]
    for divisor, value in divisors:
        if n % divisor == 0:
            factors += value
    return factors


def h(n):
    limits = [(0, "none"), (1, "tiny"), (2, "small"), (4, "medium")]
    for limit, value in limits:
        if n < limit:
            size = value
            break
    else:
        size = "large"
    return size
