"""OpenAI's Batch API: files of requests go up, and files of replies come back within a day."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import IO, Any, Final, NamedTuple

from epigraph.model.text import clean, digest
from epigraph.providers.base import ProviderError, Rejected, ServerError, Suspended
from epigraph.providers.fallbacks import Body
from epigraph.providers.openai_api import OpenAIApi
from epigraph.settings import Settings

_ENDPOINT: Final = "/v1/chat/completions"
_METADATA_KEY = "epigraph_batch"
_QUEUE_FULL = "token_limit_exceeded"
# How far the provider's clock may be from that of Postgres.
_CLOCK_SKEW = timedelta(hours=1)


class Missing(Rejected):
    """The server has no such batch or file, or no Batch API at all."""


class NoRoom(ProviderError):
    """The batch is over the provider's limit on a file, or on the tokens in its queue."""


class RemoteBatch(NamedTuple):
    id: str
    status: str
    completed: int
    failed: int
    result_file_ids: list[str]
    error_codes: list[str]

    @property
    def is_over(self) -> bool:
        return self.status in ("completed", "failed", "expired", "cancelled")

    @property
    def found_no_room(self) -> bool:
        return _QUEUE_FULL in self.error_codes


def server_of(settings: Settings) -> str:
    """A hash, as the address may hold a password."""
    return digest((settings.openai_base_url or "").strip().rstrip("/"))


def request_line(number: int, body: Body) -> bytes:
    request = {"custom_id": str(number), "method": "POST", "url": _ENDPOINT, "body": body}
    return json.dumps(request, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


def completion_in(line: bytes) -> tuple[int, dict[str, Any]] | None:
    """A result's number and chat completion. None if the request failed or the line is broken."""
    try:
        result = json.loads(line)
        number, response = int(result["custom_id"]), result["response"]
        is_answered = response["status_code"] == 200 and isinstance(response["body"], dict)
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    return (number, response["body"]) if is_answered and 0 <= number < 2**31 else None


class BatchApi(OpenAIApi):
    def check(self) -> None:
        """Raises if the server cannot list batches. It sends no text."""
        with self._errors():
            text = self._client.get("/batches?limit=1", cast_to=str)
        if not re.match(r'\s*\{.*"data"', text, re.DOTALL):  # Some servers answer any path.
            raise Missing("the server has no Batch API")

    def upload(self, name: str, file: IO[bytes]) -> str:
        file.seek(0)
        with self._errors():
            return _text(self._client.files.create(file=(name, file), purpose="batch").id)

    def submit(self, file_id: str, token: str) -> RemoteBatch:
        with self._errors():
            made = self._client.batches.create(
                input_file_id=file_id,
                endpoint=_ENDPOINT,
                completion_window="24h",
                metadata={_METADATA_KEY: token},
            )
            return _remote(made)

    def find(self, token: str, file_id: str | None, since: datetime) -> RemoteBatch | None:
        """The batch that `submit` made, if it did. The list has the newest first."""
        with self._errors():
            for each in self._client.batches.list(limit=100):
                is_of_file = file_id is not None and each.input_file_id == file_id
                if is_of_file or (each.metadata or {}).get(_METADATA_KEY) == token:
                    return _remote(each)
                if each.created_at < (since - _CLOCK_SKEW).timestamp():
                    break
        return None

    def retrieve(self, batch_id: str) -> RemoteBatch:
        with self._errors():
            return _remote(self._client.batches.retrieve(batch_id))

    def cancel(self, batch_id: str) -> RemoteBatch:
        with self._errors():
            return _remote(self._client.batches.cancel(batch_id))

    def download(self, file_id: str, into: IO[bytes]) -> None:
        with self._errors(), self._client.files.with_streaming_response.content(file_id) as answer:
            into.writelines(answer.iter_bytes())
        into.seek(0)

    def files_named(self, name: str) -> list[str]:
        with suppress(Missing), self._errors():
            return [f.id for f in self._client.files.list(purpose="batch") if f.filename == name]
        return []

    def delete(self, file_id: str) -> None:
        with suppress(Missing), self._errors():  # An earlier try may have deleted it.
            self._client.files.delete(file_id)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        import httpx2
        import openai

        try:
            yield
        except openai.APIStatusError as error:
            said = json.dumps(error.body) if isinstance(error.body, dict | list) else error.body
            refused = self._refused({}, error.status_code, said, error.response.headers)
            raise _for_batches(refused) from None
        except (openai.APIConnectionError, httpx2.HTTPError) as error:
            raise ServerError(f"cannot reach the provider: {error.__cause__ or error}") from None
        except (openai.APIError, AttributeError, TypeError, ValueError):
            # The SDK checks no types, so a web page or a wrong object fails where it is read.
            raise ServerError("the provider's answer is not that of a Batch API") from None


def _for_batches(error: ProviderError) -> ProviderError:
    """The provider's own words are left out: they may quote the file, and outlast an erasure."""
    if (refusal := error.refusal) is None:
        return error
    said = " ".join([str(refusal.status), *sorted(_text(code) for code in refusal.codes)])
    if refusal.status in (404, 405, 501):
        return Missing(f"the server has no Batch API ({said})")
    if refusal.status == 413 or _QUEUE_FULL in refusal.codes or "enqueued" in refusal.body.lower():
        return NoRoom(f"the provider has no room for the batch ({said})")
    # A key may be allowed ordinary calls and no files.
    if refusal.status == 403 or "missing scopes" in refusal.reason.lower():
        return Rejected(f"the key may not use the Batch API ({said})")
    if isinstance(error, Suspended):
        return error
    kind = Rejected if isinstance(error, Rejected) else ServerError
    return kind(f"the Batch API answered {said}")


def _text(value: str) -> str:
    return clean(value[:200])


def _remote(batch: Any) -> RemoteBatch:
    counts, errors = batch.request_counts, batch.errors and batch.errors.data
    return RemoteBatch(
        _text(batch.id),
        _text(batch.status),
        int((counts and counts.completed) or 0),
        int((counts and counts.failed) or 0),
        [_text(each) for each in (batch.output_file_id, batch.error_file_id) if each],
        sorted({_text(each.code) for each in errors or () if each.code}),
    )
