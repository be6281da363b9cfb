def stops_at_a_word_too():
    while True:
        try:
            number = int(input())
        except:
            break
        print(number)


def reads_two_lines():
    while True:
        try:
            a = input()
            b = input()
        except EOFError:
            break
        print(b, a)
