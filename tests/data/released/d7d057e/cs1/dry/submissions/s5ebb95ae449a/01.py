def count(rain):
    total = 0
    at = 0
    while at < len(rain):
        if rain[at] == 0:
            total += 1
        at += 1
    return total
