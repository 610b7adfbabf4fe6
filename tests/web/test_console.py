"""The console, in headless Chromium. Any script error or request to another site fails a test."""

import os
import shutil
from urllib.parse import quote

import pytest
from playwright.sync_api import expect, sync_playwright

from epigraph.domains import keys
from epigraph.intake.accept import get_episode
from tests.support.provider import refusal
from tests.web.story import told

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
    return lambda path: page.goto(f"{url}/#/{memory.domain}/{path}")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def region(page, name):
    return page.get_by_role("region", name=name)


def press(page, key, notice):
    page.keyboard.press(key)
    expect(page.get_by_role("status")).to_contain_text(notice)
    expect(page.locator("[aria-busy]")).to_have_count(0)


def test_a_failure_is_shown_and_retried(page, visit, memory, provider):
    provider.intercept = lambda request: refusal(400, "no good") if request.is_chat else None
    memory.enqueue({"id": "a", "content": "Hello."})
    memory.settle()
    visit("queue")
    expect(region(page, "Failures")).to_contain_text("no good")
    provider.intercept = None
    button(page, "Retry").click()
    expect(page.locator("[data-state=done] strong")).to_have_text("1")
    expect(region(page, "Failures")).to_contain_text("Nothing has failed.")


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
    press(page, "u", "Set apart: Dana")
    assert len(story.json("facts", "Dana Whitfield")["entities"]) == 2
    page.get_by_role("link", name="Deferred").click()
    expect(sides).to_contain_text("glaze room")


def test_search_leads_to_an_entity_and_its_timeline(page, visit, story):
    visit("search")
    page.get_by_label("Query").fill("Portland")
    page.keyboard.press("Enter")
    region(page, "Results").get_by_role("link", name="Portland", exact=True).click()
    region(page, "Neighbours").get_by_role("link").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Dana Whitfield")
    timeline = region(page, "Timeline")
    old, new = (timeline.get_by_text(name).bounding_box() for name in ("Portland", "Seattle"))
    assert old["y"] == new["y"]
    assert old["x"] + old["width"] == pytest.approx(new["x"], abs=1)
    expect(region(page, "Neighbours").get_by_role("link")).to_have_count(5)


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
    expect(page.get_by_role("status")).to_contain_text("occurred_at: 'soon' is not a time")
    page.get_by_label("Occurred at").fill("")
    button(page, "Save").click()
    expect(region(page, "Facts")).to_contain_text("Odile Varga lives in Tallow")
    assert get_episode(memory.store, memory.domain, id)["tags"] == ["a, b"]

    button(page, "Forget…").click()
    button(page, "Forget").click()
    expect(button(page, "Restore")).to_be_visible()
    assert memory.facts() == set()
    button(page, "Restore").click()
    expect(region(page, "Facts")).to_contain_text("Odile Varga lives in Tallow")
    button(page, "Forget…").click()
    button(page, "Erase for good").click()
    expect(page.locator("main")).to_contain_text("No episodes here yet.")
    assert memory.export()["episodes"] == []


def test_an_edit_keeps_long_numbers_exact(page, visit, memory):
    message = {"speaker": "Ann", "text": "Helo.", "snowflake": 2**62 + 1}
    memory.add({"id": "a", "messages": [message]})
    visit("episodes/a")
    button(page, "Edit").click()
    box = page.get_by_label("Messages")
    box.fill(box.input_value().replace("Helo", "Hello"))
    button(page, "Save").click()
    expect(page.get_by_role("status")).to_have_text("Saved as version 2.")
    saved = get_episode(memory.store, memory.domain, "a")["messages"]
    assert saved == [{**message, "text": "Hello."}]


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
    expect(page.get_by_label("API key")).to_be_visible()
