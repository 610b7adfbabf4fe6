"""Reads a domain's settings from a TOML file."""

from pathlib import Path
from typing import Any

from epigraph.errors import InvalidInput

_MAX_BYTES = 1 << 20


def read_settings(file: Path) -> dict[str, Any]:
    import tomllib

    from epigraph.readers.text import decode, refuse_bad_bytes

    text = ""
    try:
        with file.open("rb") as opened:
            for block in decode(opened, None):
                text += refuse_bad_bytes(block)
                if len(text) > _MAX_BYTES:
                    raise InvalidInput("is over 1 MiB, too large for settings")
        return tomllib.loads(text)
    except InvalidInput as error:
        raise InvalidInput(error.reason, str(file)) from None
    except OSError as error:
        raise InvalidInput(error.strerror or str(error), str(file)) from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InvalidInput(f"is not TOML: {error}", str(file)) from None
