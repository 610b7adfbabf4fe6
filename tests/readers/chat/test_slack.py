import json

from tests.readers.reading import read_all, read_clean, save, save_zip

USERS = [
    {"id": "U1", "name": "dana", "profile": {"real_name": "Dana Whitfield", "email": "d@x.org"}},
    {"id": "U2", "name": "sam", "profile": {"real_name": ""}},
]


def stamp(seconds):
    return f"{1710410400 + seconds}.000000"


def said(seconds, text, user="U1", **fields):
    return {"type": "message", "ts": stamp(seconds), "user": user, "text": text, **fields}


def export(path, *days):
    members = {"users.json": USERS, "channels.json": [{"id": "C1", "name": "eng"}]}
    members |= {f"eng/2024-03-{14 + index}.json": day for index, day in enumerate(days)}
    return save_zip(path, {f"Export/{name}": json.dumps(each) for name, each in members.items()})


def test_users_mentions_and_links(tmp_path):
    day = [
        said(0, "<@U2> has joined the channel", "U2", subtype="channel_join"),
        said(1, "<@U2>, ask <@U1> or <@U9> in <#C1> &amp; see <https://x.org/a|this> <!here>"),
        said(2, "<mailto:s@x.org|s@x.org> &lt;3", "U2"),
        said(3, "<@U2> has left the channel", "U2", subtype="channel_leave"),
        said(4, "", None, bot_id="B1", username="CI", attachments=[{"text": "Build passed"}]),
    ]
    reading = read_clean(export(tmp_path / "a.zip", day))
    assert reading.episodes[0]["channel"] == "slack:eng"
    assert [(each["speaker"], each["text"]) for each in reading.messages] == [
        (
            {"name": "Dana Whitfield", "email": "d@x.org", "handle": "slack:U1"},
            "sam, ask Dana Whitfield or @U9 in #eng & see this (https://x.org/a) @here",
        ),
        ({"name": "sam", "handle": "slack:U2"}, "s@x.org <3"),
        ({"name": "CI", "kind": "bot"}, "Build passed"),
    ]


def test_a_thread_is_one_episode_across_days(tmp_path):
    first = [said(0, "Question", thread_ts=stamp(0)), said(5, "Aside")]
    second = [said(90_000, "Answer", thread_ts=stamp(0))]
    reading = read_clean(export(tmp_path / "a.zip", first, second))
    assert {
        episode.get("thread"): [each["text"] for each in episode["messages"]]
        for episode in reading.episodes
    } == {None: ["Aside"], stamp(0): ["Question", "Answer"]}


def test_a_message_that_gains_replies_is_not_stored_twice(tmp_path):
    day = [said(number, f"m{number}") for number in range(120)]
    stored = read_clean(export(tmp_path / "a.zip", day)).by_id
    for number in (0, 20):
        day[number]["thread_ts"] = stamp(number)
    replies = [said(90_000 + number, f"r{number}", thread_ts=stamp(number)) for number in (0, 20)]
    stored |= read_clean(export(tmp_path / "b.zip", day, replies)).by_id
    texts = [each["text"] for episode in stored.values() for each in episode["messages"]]
    assert sorted(texts) == sorted(each["text"] for each in day + replies)


def test_bad_messages_and_days_do_not_stop_the_export(tmp_path):
    save(tmp_path / "users.json", json.dumps(USERS))
    save(tmp_path / "eng" / "2024-03-14.json", "[{oops}]")
    day = [said(0, "a", ts="soon"), 7, said(1, "fine")]
    save(tmp_path / "eng" / "2024-03-15.json", json.dumps(day))
    reading = read_all(tmp_path)
    assert reading.texts == ["fine"]
    assert [problem.field for problem in reading.problems] == [None, "ts", None]


def test_episodes_made_from_slack_messages_are_not_taken_for_an_export(tmp_path):
    episodes = [{"metadata": said(0, "a" * 300), "content": "Hello"}]
    assert read_clean(save(tmp_path / "a.json", json.dumps(episodes))).episodes == episodes


def section(text):
    return {"type": "section", "text": {"type": "mrkdwn", "text": text}}


def test_text_in_blocks_and_attachments_is_kept(tmp_path):
    run = [{"type": "text", "text": "Ask "}, {"type": "user", "user_id": "U2"}]
    rich = [{"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": run}]}]
    app = {"bot_id": "B1", "username": "CI"}
    details = {"title": "Build 7", "fields": [{"title": "Branch", "value": "main"}]}
    day = [
        said(0, "", None, **app, blocks=[section("Rolled back glazing")]),
        said(1, "Failed", None, **app, blocks=[section("Failed")], attachments=[details]),
        said(2, "", blocks=rich),
        said(3, "Ask <@U2>", blocks=rich, attachments=[{"text": "I work at Initech."}]),
        said(4, "", files=[{"name": "a.png"}]),
    ]
    reading = read_clean(export(tmp_path / "a.zip", day))
    assert [(m.get("role") or m["speaker"]["name"], m["text"]) for m in reading.messages] == [
        ("CI", "Failed"),
        ("Dana Whitfield", "Ask sam"),
        ("CI", "Rolled back glazing"),
        ("CI", "Build 7\nBranch: main"),
        ("Dana Whitfield", "Ask sam"),
        ("notice", "I work at Initech."),
    ]
    assert reading.left_out == {"attachments": 1}


def test_blocks_change_no_episode_that_was_read_without_them(tmp_path):
    day = [said(number, f"m{number}") for number in range(1, 60)]
    plain = read_clean(export(tmp_path / "a.zip", day)).episodes
    day.insert(0, said(0, "", None, bot_id="B1", blocks=[section("Deployed")]))
    assert read_clean(export(tmp_path / "b.zip", day)).episodes[:-1] == plain
