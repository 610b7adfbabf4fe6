"""Invented commit authors whose records differ as real ones do, with who each row really is."""

import random
from collections.abc import Callable
from itertools import accumulate
from typing import NamedTuple

# For each community, its given names and its surnames, the commonest first.
_COMMUNITIES = [
    (
        """David Michael John James Daniel Chris Andrew Thomas Robert Matthew Peter Sarah Mark Paul
        Benjamin Eric Alexander Nicholas Emily Jason Brian Kevin Laura Adam Ryan Aaron Nathan Ian
        Hannah Colin Oscar Ralph Naomi Gareth Duncan Imogen Felix Toby Fiona Rufus""",
        "Smith Johnson Brown Jones Miller Wilson Taylor Moore Clark Walker Wright Turner Cooper",
    ),
    (
        """Abhishek Rahul Amit Aditya Ankit Shubham Priya Gaurav Nikhil Akash Rohit Saurabh Neha
        Anurag Siddharth Pranav Kartik Ayush Mayank Tanmay Ishan Divya Sachin Varun Yash Kunal""",
        "Kumar Singh Sharma Gupta Jain Patel Agarwal Verma Mishra Reddy Joshi Saxena Bansal Iyer",
    ),
    ("Wei Jun Yi Lei Hao Jie Ming Xiaoyu Zihan Yifan Junjie Haoran", "Wang Li Zhang Liu Chen Yang"),
    (
        """Jan José Stefan Juan Andreas Pierre Marco Tomáš Björn Łukasz Matthias Sébastien Carlos
        Ondřej Jörg Mateusz Giulia Inés Søren Kalle""",
        "Müller García Schmidt Martin Rossi Novák Fernández Kowalski Jansen Silva",
    ),
]
_SHORT = {"David": "Dave", "Michael": "Mike", "James": "Jim", "Thomas": "Tom", "Robert": "Bob"}
_WORDS = ["red", "dark", "code", "math", "tiny", "lazy", "pixel", "fox", "owl", "byte", "wolf"]
_PLAIN = str.maketrans("éáöüíšřŁø", "eaouisrLo")


class Author(NamedTuple):
    person: int
    name: str
    email: str


class _Person:
    def __init__(self, number: int, rng: random.Random) -> None:
        self.number, self.rng = number, rng
        givens, surnames = (each.split() for each in rng.choices(_COMMUNITIES, (45, 30, 3, 22))[0])
        self.given = self._skewed(givens)
        # The lists are short, so most surnames and some given names are made up.
        self.surname = self._skewed(surnames) if rng.random() < 0.15 else self._word(3)
        self.given = self._word(2) if rng.random() < 0.4 else self.given
        self.name = f"{self.given} {self.surname}"
        given, surname = (x.translate(_PLAIN).lower() for x in (self.given, self.surname))
        self.spelt = given + surname
        self.locals = [f"{given}.{surname}", self.spelt, given[0] + surname, given]
        self.login = rng.choice(
            [
                *(self.spelt, given[0] + surname, given + surname[:3]),
                *(f"{given}{rng.randrange(2000)}", f"{surname}{rng.randrange(100)}"),
                *(rng.choice(_WORDS) + self._word(2).lower(), self._word(4)),
            ]
        )

    def _skewed(self, names: list[str]) -> str:
        shares = accumulate(1 / (rank + 3) for rank in range(len(names)))
        return self.rng.choices(names, cum_weights=list(shares))[0]

    def _word(self, syllables: int) -> str:
        onsets, vowels = "b d f g h k l m n p r s t v z br st ch".split(), "aeiou"  # noqa: SIM905
        parts = (self.rng.choice(onsets) + self.rng.choice(vowels) for _ in range(syllables))
        return ("".join(parts) + self.rng.choice("nrlstk")).title()

    def address(self, local: str | None = None) -> str:
        """A new one each time, and nobody else's."""
        rng = self.rng
        if local is None and rng.random() < 0.04:
            return f"{rng.choice(['mail', 'github', 'me', 'git'])}@{self._word(3).lower()}.example"
        if local is None and rng.random() < 0.2:
            return f"{self.number}+{self.login}{self.number}@users.noreply.github.com"
        if local is None and rng.random() < 0.06:
            host = rng.choice([f"{self._word(2)}.(none)", f"{self._word(2)}s-Mac.local"])
            return f"{self.locals[-1]}@{host}"
        local = local or rng.choice([*self.locals, self.login, self.login])
        return f"{local}@{self._word(3).lower()}.example"

    def one_word(self) -> str:
        return self.rng.choices([self.login, self.given, "unknown", "root"], (70, 24, 3, 3))[0]

    def variant(self) -> str:
        given, surname = self.given, self.surname
        return self.rng.choice(
            [
                *(f"{given} {self._word(2)} {surname}", f"{given} K. {surname}"),
                *(f"{_SHORT.get(given, given[0] + '.')} {surname}", f"{surname} {given}"),
                *(f"{self.name} (he/him)", f"{given} {surname[0]}"),
                *(f"{given} {self._word(3)}", f"{self._word(2)} {self._word(2)}"),
            ]
        )


_Rows = Callable[[_Person, str], list[tuple[str, str]]]
# How many people in 1,505 have each kind of difference, and the rows that it gives them.
_KINDS: list[tuple[int, _Rows]] = [
    (105, lambda p, at: [(p.name, at), (p.one_word(), at)]),
    (75, lambda p, at: [(p.name, at), (p.name, p.address())]),
    (10, lambda p, at: [(p.name, at), (p.name, p.address()), (p.name, p.address())]),
    (50, lambda p, at: [(p.name, at), (p.one_word(), at), (p.name, p.address())]),
    (25, lambda p, at: [(p.name, at), (word := p.one_word(), at), (word, p.address())]),
    (22, lambda p, at: [(word := p.one_word(), at), (word, p.address())]),
    (22, lambda p, at: [(p.name, p.address(p.login)), (p.login, p.address())]),
    (10, lambda p, at: [(p.name, p.address(p.login)), (p.login, "devnull@localhost")]),
    (40, lambda p, at: [(p.name, at), (p.variant(), at)]),
    (37, lambda p, at: [(p.name, at), (p.rng.choice([p.spelt, p.name.lower()]), at)]),
    (12, lambda p, at: [(p.variant(), p.address(p.login)), (p.one_word(), p.address(p.login))]),
    (12, lambda p, at: [(p.variant(), p.address(p.login)), (p.name, p.address(p.login))]),
    (4, lambda p, at: [(p.login, "devnull@localhost")]),
    (120, lambda p, at: [(p.one_word(), at)]),
    (961, lambda p, at: [(p.name, at)]),
]


def authors(seed: int, people: int = 1505) -> list[Author]:
    rng = random.Random(seed)
    rows = []
    for number in range(people):
        person = _Person(number, rng)
        _, kind = rng.choices(_KINDS, [count for count, _ in _KINDS])[0]
        rows += [Author(number, *row) for row in dict.fromkeys(kind(person, person.address()))]
    rng.shuffle(rows)
    return rows
