def would_find_a_word(s: str):
    for i in range(len(s)):
        if s[i] == "ab":
            return i
