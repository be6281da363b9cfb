import ast
import random

from unknot.core.unparsing import unparse

CHARACTERS = "a \t\u3000\xa0\u200b\x1b\U00020000"


def test_any_character_in_the_braces_of_an_f_string_comes_back():
    chance = random.Random(0)
    for _ in range(200):
        inner, outer = ("".join(chance.choices(CHARACTERS, k=3)) for _ in range(2))
        code = f"""print(f"{outer}{{'{inner}'.join(words)!r:>{{width}}}}", '{inner}')"""
        tree = ast.parse(code)
        assert ast.dump(ast.parse(unparse(tree))) == ast.dump(tree) == ast.dump(ast.parse(code))
