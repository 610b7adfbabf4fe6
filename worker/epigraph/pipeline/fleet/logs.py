"""A fleet's logs: one JSON object a line, with episode ids and none of their text."""

import json
import logging
import traceback
from datetime import UTC, datetime

from epigraph.model.dates import format_instant

_EXTRA_FIELDS = ("stage", "episodes", "error", "worker", "stages", "extractor", "embedder")


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": format_instant(datetime.fromtimestamp(record.created, UTC)),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        line |= {name: getattr(record, name) for name in _EXTRA_FIELDS if hasattr(record, name)}
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's message may quote an episode, so only its type and frames are kept.
            line["error"] = type(error).__name__
            frames = traceback.extract_tb(error.__traceback__)
            line["frames"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
        return json.dumps(line)


def log_as_json() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    own = logging.getLogger("epigraph")
    own.handlers.clear()
    own.propagate = True
    own.setLevel(logging.INFO)
