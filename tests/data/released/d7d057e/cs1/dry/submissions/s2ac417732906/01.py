def count(days):
    dry = 0
    for i in range(len(days)):
        if days[i] == 0:
            dry = dry + 1
    return dry
