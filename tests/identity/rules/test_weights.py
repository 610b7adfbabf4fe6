"""Who is who by the weight of the evidence, as a pure function."""

import random
from collections import Counter

import pytest

from epigraph.identity.rules.clusters import Decision
from epigraph.identity.rules.identifiers import normalise
from epigraph.identity.rules.records import record_of
from epigraph.identity.rules.references import Reference
from epigraph.identity.rules.resolution import cluster
from epigraph.identity.rules.weights import weigh
from epigraph.model.domain_settings import DomainSettings
from tests.support.authors import authors

PHONE = "+14155550142"
GITHUB = "users.noreply.github.com"


def reference(name, *values, channel=None):
    """Each value is an email, a phone or a birth date."""
    births = tuple(value for value in values if value[4:5] == "-" and value[:4].isdigit())
    given = (
        normalise("email" if "@" in v else "phone", v, "US") for v in values if v not in births
    )
    return Reference("Person", name, tuple(sorted(given)), births, channel)


def people(*rows, homes=None, told_apart=(), decisions=(), **settings):
    """["ab", "c"] says that the first two rows are one person, and the third another."""
    given = {n: r if isinstance(r, Reference) else reference(*r) for n, r in enumerate(rows)}
    found = cluster(given, told_apart, decisions, homes, settings=DomainSettings(**settings))
    return sorted("".join(sorted("abcdef"[m] for m in group.members)) for group in found.groups)


@pytest.mark.parametrize(
    "other",
    [
        ("Ivo Tarn", "ivo@looms.example"),
        ("Ivo K. Tarn", "mail@tarn.example"),
        ("Ivo Tarn (he/him)", "ivo@laptop.(none)"),
        ("IvoTarn", "ivo@Ivos-Mac.local"),
        ("ivo.tarn", "devnull@localhost"),
        ("quillfox88", f"1234+quillfox88@{GITHUB}"),
        ("unknown", "quillfox88@looms.example"),
        ("root", "quillfox88@kiln.example"),
        ("tinyowl", "quillfox88@kiln.example"),
        ("Иво Тарн", "quillfox88@kiln.example"),
        ("LAPTOP\\ivo", "quillfox88@kiln.example"),
    ],
)
def test_one_author_under_another_name_or_address(other):
    assert people(("Ivo Tarn", "quillfox88@kiln.example"), other) == ["ab"]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (("Ivo Tarn", f"12+ivo@{GITHUB}"), ("Wren Okoro", f"12+wren@{GITHUB}")),
        (("tinyowl", f"12+ivo@{GITHUB}"), ("Ivo Tarn", f"ivo@{GITHUB}")),
        (("David Smith", "d.smith+git@gmail.com"), ("David Smith", "dsmith@googlemail.com")),
    ],
)
def test_two_spellings_of_one_account(a, b):
    assert people(a, b) == ["ab"]


@pytest.mark.parametrize(
    "name",
    [
        "David Smith",
        "Sarah Johnson",
        "María García",
        "Wei Wang",
        "Abhishek Kumar",
        "Иван Иванов",
        "王伟",
    ],
)
@pytest.mark.parametrize("local", ["mail", "{0}", "{0}.{1}", "{0[0]}{1}", "{0}{1}1"])
def test_a_common_name_at_two_addresses_is_two_people(name, local):
    login = local.format(*[*name.lower().split(), ""])
    assert people((name, f"{login}@kiln.example"), (name, f"{login}@looms.example")) == ["a", "b"]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (("Ana Ruiz", "ruiz@kiln.example", PHONE), ("Luis Ruiz", "ruiz@kiln.example", PHONE)),
        (("Ana Ruiz", "ruiz@kiln.example"), ("Luis", "ruiz@kiln.example")),
        (("Ana Ruiz", "ruiz@kiln.example"), ("luis.ruiz", "ruiz@kiln.example")),
        (("Mario Okoro", PHONE), ("Maria Okoro", PHONE)),
        (("Mr Hale", PHONE), ("Mrs Hale", PHONE)),
        (("Ivo Tarn", PHONE), ("Ivo Tarn Jr.", PHONE)),
        (("Ivo Tarn", PHONE, "1961-02-03"), ("Ivo Tarn", PHONE, "1990-05-15")),
        (("Ivo Tarn", "1989-02-03"), ("Ivo Tarn", "1990-01-15")),
        (("quillfox", "devnull@localhost"), ("tinyowl", "devnull@localhost")),
        (("Ivo Tarn", "you@example.com"), ("tinyowl", "you@example.com")),
        (("Ivo Tarn", "info@kiln.example"), ("Ivo", "info@kiln.example")),
        (("tinyowl", "git@github.com"), ("quillfox", "git@github.com")),
        (("", "itdesk24@kiln.example"), ("", "itdesk24@gmail.com")),
        (("root", "ivo@kiln.example"), ("root", "wren@looms.example")),
        (("Your Name", "ivo@kiln.example"), ("Your Name", "wren@looms.example")),
        (("Abhishek", "abhishek@kiln.example"), ("Abhishek", "abhishek@gmail.com")),
        (("tinyowl", "github@tarn.example"), ("quillfox", "github@okoro.example")),
        (("Ivo Tarn", "quillfox88@kiln.example"), ("Wren Okoro", "quillfox88@looms.example")),
    ],
)
def test_relatives_and_strangers_stay_apart(a, b):
    assert people(a, b) == people(b, a) == ["a", "b"]


def test_a_record_with_both_addresses_joins_the_two():
    work, home = "david@kiln.example", "david@looms.example"
    assert people(("David Smith", work), ("David Smith", home), ("David Smith", work, home)) == [
        "abc"
    ]


def test_what_fits_two_people_joins_neither():
    assert people(("Robert Hale", PHONE), ("Rita Hale", PHONE), ("R. Hale", PHONE)) == [*"abc"]
    smiths = [("David Smith", f"david@{firm}.example") for firm in ("kiln", "looms")]
    assert people(*smiths, ("David Smith",)) == [*"abc"]
    assert people(smiths[0], ("David Smith",)) == ["ab"]


def test_an_episode_and_a_reviewer_veto_any_weight():
    rows = ("Ivo Tarn", "ivo@kiln.example", PHONE), ("Ivo Tarn", "ivo@looms.example", PHONE)
    assert people(*rows) == ["ab"]
    assert people(*rows, told_apart=[(0, 1)]) == ["a", "b"]
    assert people(*rows, decisions=[Decision(1, "apart", {0}, {1})]) == ["a", "b"]


def test_a_name_means_more_in_a_team_than_in_a_country():
    smiths = [("David Smith", f"david@{firm}.example") for firm in ("kiln", "looms")]
    tarns = [("Ivo Tarn", f"ivo@{firm}.example") for firm in ("kiln", "looms")]
    bare = [reference("David Smith", channel=channel) for channel in ("eng", "ops")]
    assert people(*smiths, *tarns) == ["a", "b", "cd"]
    assert people(*smiths, *tarns, expected_people=20) == ["ab", "cd"]
    assert people(*smiths, *tarns, expected_people=60_000_000) == [*"abcd"]
    assert (people(*bare), people(*bare, expected_people=60_000_000)) == (["ab"], ["a", "b"])


def test_twins_merge_only_if_the_owner_asks_for_little_confidence():
    twins = ("Imogen Marsh", "1990-05-15"), ("Harriet Marsh", "1990-05-15")
    homes = {0: ["Tallow"], 1: ["Tallow"]}
    assert people(*twins, homes=homes, expected_people=5) == ["a", "b"]
    assert people(*twins, homes=homes, merge_confidence=0.7) == ["ab"]


def test_the_weights_are_fixed():
    """Stored graphs rest on these. Other weights need another value of `matching`."""
    a = record_of(reference("Dana Whitfield", "quillfox@kiln.example", "1990-05-15"), ["Leeds"])
    b = record_of(reference("Dana Whitfield", "quillfox@looms.example", "1990-05-16"), ["Leeds"])
    assert [(each.evidence, each.bits) for each in weigh(a, b, DomainSettings())] == [
        ("before any evidence", -11.0),
        ("same name", 19.8),
        ("another email", -3.0),
        ("birth dates a slip apart", -1.0),
        ("same home", 8.4),
        ("same login", 22.0),
    ]


def test_invented_authors_are_found_whatever_their_order():
    rows = authors(seed=7, people=600)

    def labels(ordered):
        given = dict(enumerate(dict.fromkeys(reference(r.name, r.email) for r in ordered)))
        groups = cluster(given, settings=DomainSettings()).groups
        least = {
            given[m]: min(given[n].fingerprint for n in g.members)
            for g in groups
            for m in g.members
        }
        return [least[reference(row.name, row.email)] for row in rows]

    def pairs(items):
        return sum(count * (count - 1) // 2 for count in Counter(items).values())

    found, truth = labels(rows), [row.person for row in rows]
    right = pairs(zip(found, truth, strict=True))
    assert right / pairs(found) >= 0.98
    assert right / pairs(truth) >= 0.80
    assert labels(random.Random(1).sample(rows, len(rows))) == found
