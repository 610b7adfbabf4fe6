"""Reads a file as `ingest` does, checking each episode."""

import zipfile
from collections import Counter
from dataclasses import dataclass, field

from epigraph.model.payload import check_episode
from epigraph.readers import Problem, ReadOptions, read


@dataclass
class Reading:
    episodes: list = field(default_factory=list)
    lines: list = field(default_factory=list)
    problems: list = field(default_factory=list)
    skipped: list = field(default_factory=list)
    left_out: Counter = field(default_factory=Counter)

    @property
    def messages(self):
        return [message for episode in self.episodes for message in episode["messages"]]

    @property
    def texts(self):
        return [message["text"] for message in self.messages]

    @property
    def by_id(self):
        return {episode["id"]: episode for episode in self.episodes}

    @property
    def problem(self):
        (only,) = self.problems
        return only


def read_all(path, **options):
    reading = Reading()

    def omit(omission):
        reading.left_out[omission.reason] += omission.count

    for item in read(str(path), ReadOptions(**options), reading.skipped.append, on_omit=omit):
        if isinstance(item, Problem):
            reading.problems.append(item)
        else:
            reading.episodes.append(check_episode(item.payload).payload)
            reading.lines.append(item.line)
    return reading


def read_clean(path, **options):
    reading = read_all(path, **options)
    assert reading.problems == []
    return reading


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def save_zip(path, members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path
