"""The console, in headless Chromium. Any script error or request to another site fails a test."""

import os
import shutil
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from urllib.parse import quote

import pytest
from playwright.sync_api import expect, sync_playwright

from epigraph.domains import keys
from epigraph.intake.accept import get_episode
from tests.support.memory import Memory
from tests.support.provider import refusal
from tests.web.story import CROWD, DANA, HOBBIES, STORY, told

expect.set_options(timeout=60_000)


# Not for the session: while Playwright runs, no other test could start an event loop.
@pytest.fixture(scope="module")
def browser():
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        give_up = pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip
        give_up("no Chromium was found: install it, or set CHROMIUM to its path")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    page = browser.new_page()
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    page.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or faults.append(r.url))
    yield page
    page.close()
    assert not faults


@pytest.fixture
def visit(page, url, memory):
    return lambda path, domain=memory.domain: page.goto(f"{url}/#/{domain}/{path}")


@pytest.fixture(scope="module")
def crowd(shared_deployment):
    """The name of a domain that tests only read."""
    memory = Memory(shared_deployment.store)
    memory.client.create_domain(memory.domain, matching="rules")
    memory.add(*STORY, *CROWD)
    yield memory.domain
    memory.close()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def region(page, name):
    return page.get_by_role("region", name=name)


def press(page, key, text):
    page.keyboard.press(key)
    expect(notice(page)).to_contain_text(text)
    expect(page.locator("[aria-busy]")).to_have_count(0)


def notice(page):
    return page.get_by_role("status")


def link(within, name):
    return within.get_by_role("link", name=name, exact=True)


def search(page, label, text):
    page.get_by_label(label).fill(text)
    page.keyboard.press("Enter")


def confirm(page, name, preview):
    """Confirms a dialog's change, once its dry run shows `preview`."""
    expect(region(page, "Preview")).to_contain_text(preview)
    button(page.get_by_role("dialog"), name).click()
    expect(page.get_by_role("dialog")).to_have_count(0)


def click_twice(page, target, has_worked):
    """Clicks, waits for the next row to come under the pointer, and clicks there "400 ms later"."""
    now = datetime.now(UTC)
    page.clock.set_fixed_time(now)
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    point = (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.click(*point)
    has_worked()
    page.clock.set_fixed_time(now + timedelta(milliseconds=400))
    page.evaluate("() => { window.sent = 0; window.send = fetch; fetch = () => sent++; }")
    page.mouse.click(*point)
    assert page.evaluate("() => { fetch = send; return sent; }") == 0
    page.clock.set_system_time(now + timedelta(seconds=1))


def test_failures_are_paged_searched_and_retried(page, visit, memory, provider):
    provider.intercept = lambda request: refusal(400, "no good") if request.is_chat else None
    memory.enqueue(*({"id": f"note-{n:02}", "content": f"Hello {n}."} for n in range(22)))
    memory.settle()
    visit("queue")
    failures = region(page, "Failures")
    expect(failures).to_contain_text("no good")
    button(page, "Next").click()
    expect(failures).to_contain_text("21–22 of 22")
    search(page, "Search failures", "note-1")
    expect(failures.get_by_role("listitem")).to_have_count(10)
    provider.intercept = None
    nine_left = lambda: expect(failures.get_by_role("listitem")).to_have_count(9)  # noqa: E731
    click_twice(page, button(page, "Retry").first, nine_left)
    expect(page.locator("[data-state=done] strong")).to_have_text("1")
    page.get_by_label("Search failures").fill("")
    button(page, "Retry all").click()
    expect(failures).to_contain_text("Nothing has failed.")


def test_candidates_are_decided_by_key(page, visit, story):
    def statuses():
        found = story.export()["merge_candidates"]
        return [each["status"] for each in sorted(found, key=lambda each: -each["confidence"])]

    visit("review")
    sides = region(page, "Candidate")
    left, right = (sides.get_by_text(text) for text in ("boxes are unpacked", "based in Seattle"))
    assert left.bounding_box()["y"] == right.bounding_box()["y"]
    expect(sides.get_by_role("row", name="Conflicts")).to_contain_text("dana@example.com")

    press(page, "r", "Kept apart: Dana")
    assert statuses() == ["rejected", "pending"]
    expect(sides).to_contain_text("glaze room")
    press(page, "u", "Taken back")
    assert statuses() == ["pending", "pending"]
    expect(sides).to_contain_text("boxes are unpacked")

    page.keyboard.press("j")
    expect(sides).to_contain_text("glaze room")
    press(page, "d", "Deferred: Sam")
    press(page, "a", "Merged: Dana")
    assert statuses() == ["deferred"]
    assert len(story.json("facts", "Dana Whitfield")["entities"]) == 1
    expect(sides).to_contain_text("Nothing is pending.")
    press(page, "u", "Taken back: Dana")
    assert len(story.json("facts", "Dana Whitfield")["entities"]) == 2
    assert statuses() == ["pending", "deferred"]
    press(page, "r", "Kept apart: Dana")
    link(page, "Rejected").click()
    expect(sides).to_contain_text("boxes are unpacked")
    press(page, "b", "Back in the queue: Dana")
    assert statuses() == ["pending", "deferred"]
    page.get_by_role("link", name="Deferred").click()
    expect(sides).to_contain_text("glaze room")


def test_a_decision_takes_only_the_pair_that_was_shown(page, visit, story):
    visit("review")
    sides = region(page, "Candidate")
    expect(sides).to_contain_text("boxes are unpacked")
    story.add(told("c", "2024", "chat:x", {"name": "Dee Marsh", "email": "dm@example.org"}, "Hi."))
    story.json("merges", "merge", "dm@example.org", DANA["email"])
    press(page, "a", "changed")
    expect(sides).to_contain_text("Dee Marsh")
    assert story.status().pending_candidates == 2

    click_twice(
        page,
        sides.get_by_role("button", name="Accept"),
        lambda: expect(sides).to_contain_text("glaze room"),
    )
    assert story.status().pending_candidates == 1

    page.route("**/merges?*", lambda route: route.abort())
    press(page, "d", "Deferred: Sam")
    expect(sides).to_contain_text("That is saved")
    page.unroute("**/merges?*")
    button(page, "Try again").click()
    expect(sides).to_contain_text("Nothing is pending.")

    link(page, "History").click()
    search(page, "Search history", "Sam")
    expect(region(page, "History").get_by_role("listitem")).to_have_count(1)
    button(region(page, "History"), "Undo").click()
    expect(notice(page)).to_contain_text("Taken back: Sam")
    assert story.status().pending_candidates == 1


def test_every_pair_is_reached_and_back_returns_to_it(page, visit, crowd):
    visit("review", crowd)
    pairs, chosen = page.locator(".candidates li"), page.locator(".candidates [aria-current]")
    search(page, "Search pairs", "Noor")
    expect(page.locator(".pager")).to_contain_text("1–50 of 55")
    assert len(set(pairs.all_inner_texts())) == 50
    button(page, "Next").click()
    expect(pairs).to_have_count(5)
    last = pairs.last.text_content()
    pairs.last.click()
    expect(chosen).to_have_text(last)
    link(region(page, "Candidate"), "Noor Vasquez").first.click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Noor Vasquez")
    page.go_back()
    expect(chosen).to_have_text(last)

    visit("search?q=Noor&kind=entity", crowd)
    expect(region(page, "Results")).to_contain_text("nv3@site3.example")
    visit("search?q=zzyzx+Noor", crowd + "x")
    expect(page.get_by_role("alert")).to_contain_text(f"There is no domain “{crowd}x”")


def test_all_facts_are_reached_with_the_current_ones_first(page, visit, crowd):
    visit("entities/Mara Lindqvist", crowd)
    facts = region(page, "Facts")
    expect(facts).to_contain_text(f"{HOBBIES + 3} current, of {HOBBIES + 3}")
    for name in ("Tallow", "Kiln Row", "Ivo Brandt"):
        for part in ("Facts", "Timeline", "Neighbours"):
            expect(region(page, part)).to_contain_text(name)
    button(page, "Next").click()
    expect(facts).to_contain_text("26–50 of")
    source = link(facts, "mara-2").last
    source.scroll_into_view_if_needed()
    scrolled = page.evaluate("scrollY")
    source.click()
    expect(page.get_by_role("heading", level=1)).to_have_text("mara-2")
    page.go_back()
    expect(facts).to_contain_text("26–50 of")
    assert page.evaluate("scrollY") == scrolled > 0
    link(page, "2 episodes →").click()
    expect(page.locator("main .title")).to_have_text(["mara-2", "mara-1"])


def test_pages_fit_a_phone(page, visit, crowd):
    page.set_viewport_size({"width": 390, "height": 800})
    for path, text in (
        ("review", "Are these the same"),
        ("episodes/chat-07", "Some news"),
        (f"entities/{DANA['email']}", "Neighbours"),
    ):
        visit(path, crowd)
        expect(page.locator("main")).to_contain_text(text)
        assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert region(page, "Neighbours").get_by_text("Seattle").bounding_box()["height"] >= 14
    ticks = [each.bounding_box() for each in page.locator(".tick:not(.today)").all()]
    dates = [box for box in ticks if box["width"] > 20]
    assert len(dates) > 1
    assert all(a["x"] + a["width"] <= b["x"] for a, b in pairwise(dates))


def test_an_entity_is_split_and_merged(page, visit, story):
    visit(f"entities/{DANA['email']}")
    button(page, "Split…").click()
    page.get_by_role("checkbox", name="chat-12").check()
    button(page, "Split off").click()
    expect(region(page, "Facts")).not_to_contain_text("Seattle")
    assert len(story.json("facts", "Dana Whitfield")["entities"]) == 3
    button(page, "Merge…").click()
    page.get_by_role("radio", name="d.whitfield@norvale.example").check()
    button(page, "Merge").click()
    expect(region(page, "Facts")).to_contain_text("Project Kestrel")
    assert len(story.json("facts", "Dana Whitfield")["entities"]) == 2


def test_facts_and_names_are_corrected_after_a_dry_run(page, visit, memory):
    memory.add(*STORY[:3])
    before = memory.facts()
    visit(f"entities/{DANA['email']}")
    facts = region(page, "Facts")

    def row(text):
        return facts.get_by_role("listitem").filter(has=link(page, text))

    button(row("Seattle"), "Withdraw…").click()
    expect(region(page, "Preview")).to_contain_text("Seattle")
    assert memory.facts() == before
    confirm(page, "Withdraw", "Seattle")
    expect(row("Portland")).to_contain_text("since 2019-02")

    button(row("Norvale Labs"), "Correct…").click()
    search(page, "Target", "Quillon")
    expect(button(page, "Correct")).to_be_visible()
    page.get_by_label("Target").fill("Quillon Systems")
    expect(button(page, "Correct")).to_be_hidden()
    button(page, "Preview").click()
    confirm(page, "Correct", "Quillon Systems")
    expect(row("Quillon Systems")).to_contain_text("since 2021-08")

    button(page, "Add a fact…").click()
    page.get_by_label("Relation").fill("allergic to")
    search(page, "Target", "walnuts")
    confirm(page, "Add", "walnuts")
    expect(facts).to_contain_text("allergic to walnuts")

    button(page, "Rename…").click()
    page.get_by_role("textbox", name="Name").fill("Dana Okafor")
    button(page, "Preview").click()
    confirm(page, "Save", "Dana Okafor")
    expect(page.get_by_role("heading", level=1)).to_have_text("Dana Okafor")

    link(page, "Corrections").click()
    button(page.get_by_role("listitem").filter(has_text="Seattle"), "Undo…").click()
    confirm(page, "Undo it", "Seattle")
    assert "Seattle" in {fact[2] for fact in memory.facts()}


def test_words_are_forgotten_and_redacted_after_a_dry_run(page, visit, memory):
    memory.add(*STORY[:3])
    visit("corrections")
    button(page, "Forget about…").click()
    page.get_by_role("textbox", name="About").fill("Seattle")
    button(page, "Preview").click()
    expect(region(page, "Preview")).to_contain_text("Seattle")
    for box in page.get_by_role("listitem").filter(has_not_text="Seattle").locator("input").all():
        box.uncheck()
    confirm(page, "Forget these", "Seattle")
    memory.settle()
    assert {"Seattle", "Portland"} & {fact[2] for fact in memory.facts()} == {"Portland"}

    button(page, "Redact…").click()
    page.get_by_role("textbox", name="Phrase").fill("talked me into it")
    button(page, "Preview").click()
    expect(region(page, "Preview")).to_contain_text("chat-07")
    assert "talked me" in str(memory.export())
    confirm(page, "Erase for good", "It is in 1 episode.")
    assert "talked me" not in str(memory.export())


def test_search_leads_to_an_entity_and_its_timeline(page, visit, crowd):
    visit("search", crowd)
    search(page, "Query", "Portlandia")
    expect(page.get_by_role("alert")).to_contain_text("No word of the query matched")
    search(page, "Query", "Portland")
    region(page, "Results").get_by_role("link", name="Portland", exact=True).click()
    region(page, "Neighbours").get_by_role("link").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Dana Whitfield")
    timeline = region(page, "Timeline")
    old, new = (timeline.get_by_text(name).bounding_box() for name in ("Portland", "Seattle"))
    assert old["y"] == new["y"]
    assert old["x"] + old["width"] == pytest.approx(new["x"], abs=1)
    for name in ("Portland", "Seattle", "Brightwater Analytics", "Norvale Labs", "Marcus Okafor"):
        expect(region(page, "Neighbours").get_by_role("link", name=name)).to_have_count(1)


def test_an_episode_is_edited_forgotten_restored_and_erased(page, visit, memory, provider):
    id = "notes/a b#1?"
    entities = [("Odile Varga", "Person"), ("Tallow", "Location")]
    provider.script("lives in Tallow", entities, [("Odile Varga", "LIVES_IN", "Tallow")])
    memory.add({"id": id, "content": "Nothing yet.", "tags": ["a, b"]})
    visit("episodes")
    page.get_by_role("link", name=id).click()
    button(page, "Edit").click()
    page.get_by_label("Content").fill("Odile Varga lives in Tallow.")
    page.get_by_label("Occurred at").fill("soon")
    button(page, "Save").click()
    expect(notice(page)).to_contain_text("occurred_at: 'soon' is not a time")
    page.get_by_label("Occurred at").fill("")
    page.route("**/episode-details/*", lambda route: route.abort())
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("may be out of date")
    expect(notice(page)).to_have_text("Saved as version 2.")
    page.unroute("**/episode-details/*")
    expect(region(page, "Facts")).to_contain_text("Odile Varga lives in Tallow")
    assert get_episode(memory.store, memory.domain, id)["tags"] == ["a, b"]

    button(page, "Forget…").click()
    button(page, "Forget").click()
    expect(button(page, "Restore")).to_be_visible()
    assert memory.facts() == set()
    link(page, "forgotten").click()
    expect(page.locator("main")).to_contain_text("Odile Varga lives in Tallow.")
    button(page, "Restore").click()
    expect(page.locator("main")).to_contain_text("Nothing is forgotten.")
    visit(f"episodes/{quote(id, safe='')}")
    expect(region(page, "Facts")).to_contain_text("Odile Varga lives in Tallow")
    button(page, "Forget…").click()
    button(page, "Forget").click()
    button(page, "Erase…").click()
    button(page, "Erase for good").click()
    expect(page.locator("main")).to_contain_text("No episodes here yet.")
    assert memory.export()["episodes"] == []


def test_a_facts_message_is_marked_and_edited_in_place(page, visit, memory, provider):
    entities = [("Odile Varga", "Person"), ("Tallow", "Location")]
    provider.script("lives in Tallow", entities, [("Odile Varga", "LIVES_IN", "Tallow")])
    messages = [
        {"speaker": "Ann", "text": "Helo.", "at": "2024-03-04T10:00Z", "snowflake": 2**62 + 1},
        {"speaker": "Rami", "text": "مرحبا", "at": "2024-03-04T10:05Z"},
        {"speaker": "Ann", "text": "Odile Varga lives in Tallow."},
    ]
    memory.add({"id": "a", "messages": messages})
    visit("entities/Tallow")
    link(region(page, "Facts"), "a").click()
    expect(page.locator(".marked")).to_contain_text("Odile Varga lives in Tallow.")
    expect(page.locator(".transcript li").nth(1)).to_contain_text("Rami2024-03-04 10:05 UTC")
    expect(page.get_by_text("مرحبا", exact=True)).to_have_css("direction", "rtl")

    button(page, "Edit message").first.click()
    page.get_by_label("Message").fill("Hello.")
    with page.expect_event("dialog") as asked:
        page.evaluate("setTimeout(() => document.querySelector('#tabs a').click())")
    asked.value.dismiss()
    page.wait_for_url("**/episodes/a?*")
    memory.client.update("a", messages=[{**messages[0], "text": "Hullo."}, *messages[1:]])
    button(page, "Save").click()
    expect(page.locator("form")).to_contain_text("version 2 was saved meanwhile")
    expect(page.locator("form")).to_contain_text("Hullo.")
    button(page, "Save").click()
    expect(notice(page)).to_have_text("Saved as version 3.")
    saved = get_episode(memory.store, memory.domain, "a")["messages"]
    assert saved == [{**messages[0], "text": "Hello."}, *messages[1:]]


def test_an_edit_of_supplied_facts_warns_and_keeps_long_numbers_exact(page, visit, memory):
    entity = {"name": "Ann Le", "type": "Person", "snowflake": 2**62 + 1}
    memory.add({"id": "a", "content": "Hello.", "entities": [entity]})
    visit("episodes/a")
    button(page, "Edit").click()
    expect(page.get_by_role("alert")).to_contain_text("changing its text will not move them")
    box = page.get_by_label("Entities, as JSON")
    box.fill(box.input_value().replace("Ann Le", "Ann Lee"))
    button(page, "Save").click()
    expect(notice(page)).to_have_text("Saved as version 2.")
    saved = get_episode(memory.store, memory.domain, "a")["entities"]
    assert saved == [{**entity, "name": "Ann Lee"}]


def test_users_text_stays_text_on_every_page(page, visit, memory):
    markup = '"><u>x</u>'
    for email in ("a@example.com", "b@example.com"):
        person = {"name": f"Ann Lee {markup}", "email": email}
        episode = told(markup + email, "2024", markup, person, markup, ("WORKS_AT", markup + " Co"))
        memory.add({**episode, "title": markup, "tags": [markup], "thread": markup})
    for path in (
        "review",
        "episodes",
        f"episodes/{quote(markup + email, safe='')}",
        f"entities/{email}",
        f"entities/{quote(markup + 'nobody', safe='')}",
        f"search?q={quote('Ann Lee (*')}",
    ):
        page.goto("about:blank")
        visit(path)
        expect(page.locator("main")).to_contain_text(markup)
        assert page.locator("u").count() == 0


def test_it_asks_for_a_key_and_keeps_to_what_it_allows(page, deployment, own_url):
    memory = deployment.memory
    memory.enqueue({"id": "a", "content": "Hello."})
    memory.another().enqueue({"content": "Secret."})
    key = keys.create(deployment.store, domains=[memory.domain], access="read")
    page.goto(f"{own_url}/#/general/queue")
    page.get_by_label("API key").fill("wrong")
    button(page, "Sign in").click()
    expect(page.get_by_role("alert")).to_have_text("That key is unknown or revoked.")
    page.get_by_label("API key").fill(key.key)
    button(page, "Sign in").click()
    expect(page.locator("main")).to_contain_text("no worker is running")
    expect(page.get_by_label("Domain").locator("option")).to_have_text([memory.domain])
    page.goto(f"{own_url}/#/{memory.domain}/episodes/a")
    expect(button(page, "Edit")).to_be_disabled()

    keys.revoke(deployment.store, key.id)
    expect(page.get_by_role("alert")).to_have_text("That key is unknown or revoked.")

    key = keys.create(deployment.store, access="admin")
    search(page, "API key", key.key)
    button(page, "Edit").click()
    page.get_by_label("Content").fill("Typed.")
    keys.revoke(deployment.store, key.id)
    search(page, "API key", keys.create(deployment.store, access="write").key)
    button(page, "Save").click()
    expect(notice(page)).to_have_text("Saved as version 2.")
