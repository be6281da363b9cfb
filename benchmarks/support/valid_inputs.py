"""Valid inputs for each ITP1 and Refactory problem, written from the problems' statements.

They are the truth that the behaviour gate is measured against, and share no code with it.
"""

import random
import string
from collections.abc import Callable

LOWER = string.ascii_lowercase
MONTHS = ("January", "February", "March", "May", "June", "July", "August")


class Rng(random.Random):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.reach = self.choice((2, 5, 12, 100, 10**9, 10**9))

    def num(self, low: int, high: int) -> int:
        """Some inputs keep near zero, which makes ties; any may touch a bound."""
        if self.random() < 0.06:
            return self.choice((low, high))
        centre = min(max(0, low), high)
        return self.randint(max(low, centre - self.reach), min(high, centre + self.reach))

    def nums(self, count: int, low: int, high: int) -> str:
        return row(*(self.num(low, high) for _ in range(count)))

    def word(self, longest: int, letters: str = LOWER) -> str:
        return "".join(self.choices(letters[: self.reach], k=self.randint(1, longest)))

    def sentence(self) -> str:
        words = (self.word(7, "aZzA" + string.ascii_letters + "0189") for _ in self.some(6))
        return " ".join(word + self.choice(("", "", "", ",", ".", "!")) for word in words)

    def some(self, most: int = 5) -> range:
        return range(self.randint(1, most))

    def matrix(self, rows: int, columns: int, high: int) -> list[str]:
        return [self.nums(columns, 0, high) for _ in range(rows)]


def row(*values: object) -> str:
    return " ".join(map(str, values))


def counted(lines: list[str]) -> list[object]:
    return [len(lines), *lines]


def listed(r: Rng, lists: int, low: int, high: int) -> list[object]:
    n = r.num(1, 30)
    return [n, *(r.nums(n, low, high) for _ in range(lists))]


def calculation(r: Rng) -> str:
    op = r.choice("+-*/")
    return row(r.num(0, 20000), op, r.num(int(op == "/"), 20000))


def cards(r: Rng) -> list[object]:
    deck = [row(suit, rank) for suit in "SHCD" for rank in range(1, 14)]
    return counted(r.sample(deck, r.num(1, 52)))


def tenants(r: Rng) -> list[object]:
    rooms: dict[str, int] = {}
    notices = []
    for _ in r.some(12):
        room = row(r.num(1, 4), r.num(1, 3), r.num(1, 10))
        now = r.randint(0, 9)
        notices.append(row(room, now - rooms.get(room, 0)))
        rooms[room] = now
    return counted(notices)


def product(r: Rng, vector: bool) -> list[object]:
    n, m, k = (r.randint(1, 5) for _ in range(3))
    if vector:
        return [row(n, m), *r.matrix(n, m, 1000), *r.matrix(m, 1, 1000)]
    return [row(n, m, k), *r.matrix(n, m, 10000), *r.matrix(m, k, 10000)]


def table(r: Rng) -> list[object]:
    rows, columns = r.randint(1, 6), r.randint(1, 6)
    return [row(rows, columns), *r.matrix(rows, columns, 100)]


def ring(r: Rng) -> list[object]:
    text = r.word(12)
    start, size = r.randrange(len(text)), r.randint(1, len(text))
    return [text, r.choice(((text * 2)[start : start + size], r.word(len(text))))]


def finding(r: Rng) -> list[object]:
    word = r.word(5)
    options = (word, word.upper(), word.title(), word + "s", word + ".", r.word(6), r.word(6))
    return [word, *(row(*r.choices(options, k=r.randint(1, 6))) for _ in r.some()), "END_OF_TEXT"]


def shuffles(r: Rng) -> list[object]:
    lines: list[object] = []
    for deck in (r.word(9) + r.word(2) for _ in r.some(3)):
        lines += [deck, *counted([str(r.randrange(1, len(deck))) for _ in r.some()])]
    return [*lines, "-"]


def commands(r: Rng) -> list[object]:
    text, lines = r.word(12), []
    for _ in r.some(7):
        a, b = sorted(r.randrange(len(text)) for _ in range(2))
        new = "".join(r.choices(LOWER, k=b - a + 1))
        lines.append(r.choice((f"print {a} {b}", f"reverse {a} {b}", f"replace {a} {b} {new}")))
    return [text, *counted(lines)]


def questions(r: Rng) -> list[object]:
    faces = r.sample(range(r.choice((7, 101))), 6)
    pairs = [row(faces[a], faces[b]) for a in range(6) for b in range(6) if a not in (b, 5 - b)]
    return [row(*faces), *counted(r.sample(pairs, r.randint(1, 8)))]


def dice(r: Rng, count: int) -> list[str]:
    faces = [r.num(0, 100) for _ in range(6)]
    rolls = ((1, 5, 2, 3, 0, 4), (3, 1, 0, 5, 4, 2))
    lines = []
    for _ in range(count):
        for order in r.choices(rolls, k=r.randint(0, 6)):
            faces = [faces[at] for at in order]
        lines.append(r.choice((row(*faces), row(*r.sample(faces, 6)), r.nums(6, 0, 100))))
    return lines


def grades(r: Rng) -> str:
    return row(r.randint(-1, 50), r.randint(0, 50), r.choice((-1, 49, 50, r.randint(0, 100))))


ITP1: dict[str, Callable[[Rng], list]] = {
    "1_A": lambda r: [],
    "1_B": lambda r: [r.num(1, 100)],
    "1_C": lambda r: [r.nums(2, 1, 100)],
    "1_D": lambda r: [r.num(0, 86400)],
    "2_A": lambda r: [r.nums(2, -1000, 1000)],
    "2_B": lambda r: [r.nums(3, 0, 100)],
    "2_C": lambda r: [r.nums(3, 1, 10000)],
    "2_D": lambda r: [row(r.nums(2, 1, 100), r.nums(2, -100, 100), r.num(1, r.choice((3, 100))))],
    "3_A": lambda r: [],
    "3_B": lambda r: [*(r.num(1, 10000) for _ in r.some(12)), 0],
    "3_C": lambda r: [*(r.nums(2, 0, 10000).replace("0 0", "0 1") for _ in r.some()), "0 0"],
    "3_D": lambda r: [row(*sorted((r.num(1, 3000), r.num(1, 3000))), r.num(1, 10000))],
    "4_A": lambda r: [r.nums(2, 1, 10**9)],
    "4_B": lambda r: [r.choice((r.num(1, 9999), round(r.num(0, 9998) + r.uniform(0.01, 1), 3)))],
    "4_C": lambda r: [*(calculation(r) for _ in r.some()), row(r.num(0, 99), "?", r.num(0, 99))],
    "4_D": lambda r: listed(r, 1, -(10**6), 10**6),
    "5_A": lambda r: [*(r.nums(2, 1, 25) for _ in r.some(3)), "0 0"],
    "5_B": lambda r: [*(r.nums(2, 3, 25) for _ in r.some(3)), "0 0"],
    "5_C": lambda r: [*(r.nums(2, 1, 25) for _ in r.some(3)), "0 0"],
    "5_D": lambda r: [r.num(3, r.choice((400, 400, 400, 400, 4000)))],
    "6_A": lambda r: listed(r, 1, 0, 999),
    "6_B": cards,
    "6_C": tenants,
    "6_D": lambda r: product(r, vector=True),
    "7_A": lambda r: [*(grades(r) for _ in r.some(8)), row(r.randint(0, 50), -1, -1), "-1 -1 -1"],
    "7_B": lambda r: [*(row(r.num(3, 14), r.num(0, 45)) for _ in r.some(2)), "0 0"],
    "7_C": table,
    "7_D": lambda r: product(r, vector=False),
    "8_A": lambda r: [r.sentence()],
    "8_B": lambda r: [*(r.randint(1, 10 ** r.num(1, 60)) for _ in r.some()), 0],
    "8_C": lambda r: [r.sentence() for _ in r.some(3)],
    "8_D": ring,
    "9_A": finding,
    "9_B": shuffles,
    "9_C": lambda r: counted([row(r.word(4), r.word(4)) for _ in r.some(8)]),
    "9_D": commands,
    "10_A": lambda r: [row(*(r.num(-999, 999) / r.choice((1, 4, 100)) for _ in range(4)))],
    "10_B": lambda r: [row(r.nums(2, 1, 100), r.num(1, 179))],
    "10_C": lambda r: [*(line for _ in r.some(3) for line in listed(r, 1, 0, 100)), 0],
    "10_D": lambda r: listed(r, 2, 0, 1000),
    "11_A": lambda r: [r.nums(6, 0, 100), "".join(r.choices("NESW", k=r.num(0, 30)))],
    "11_B": questions,
    "11_C": lambda r: dice(r, 2),
    "11_D": lambda r: counted(dice(r, r.randint(2, 4))),
}


def integers(r: Rng) -> list[int]:
    return [r.num(-100, 100) for _ in range(r.randint(0, 8))]


def birthdays(r: Rng) -> str:
    def day() -> str:
        return str(r.num(1, 31))

    def month() -> str:
        return r.choice(MONTHS[: r.reach])

    dates = tuple(dict.fromkeys((month(), day()) for _ in r.some(7)))
    name = r.choice(("unique_day", "unique_month", "contains_unique_day"))
    return f"{name}({day() if name == 'unique_day' else month()!r}, {dates})"


def people(r: Rng) -> str:
    ages = r.sample(range(1, r.choice((10, 100))), r.randint(0, 8))
    return f"sort_age({[(r.choice('MF'), age) for age in ages]})"


def top_k(r: Rng) -> str:
    numbers = integers(r)
    return f"top_k({numbers}, {r.randint(0, len(numbers))})"


REFACTORY: dict[str, Callable[[Rng], str]] = {
    "1": lambda r: f"search({r.num(-100, 100)}, {r.choice((list, tuple))(sorted(integers(r)))})",
    "2": birthdays,
    "3": lambda r: f"remove_extras({integers(r)})",
    "4": people,
    "5": top_k,
}


def valid_inputs(problem: str, count: int) -> list[str]:
    family, _, name = problem.partition("_")
    rngs = map(Rng, range(count))
    if family == "question":
        return list(dict.fromkeys(map(REFACTORY[name], rngs)))
    return list(dict.fromkeys("".join(f"{line}\n" for line in ITP1[name](r)) for r in rngs))
