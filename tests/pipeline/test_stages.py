"""Each stage has the effect of one run, however often it is run."""


def test_text_becomes_a_fact(memory, provider):
    provider.script(
        "works at",
        [("Odile Varga", "Person"), ("Fenwick Looms", "Company")],
        [("Odile Varga", "WORKS_AT", "Fenwick Looms")],
    )
    memory.add({"id": "a", "content": "Odile Varga works at Fenwick Looms."})

    assert memory.facts() == {("Odile Varga", "WORKS_AT", "Fenwick Looms", None, None)}
