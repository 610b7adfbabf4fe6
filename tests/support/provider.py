"""A scripted OpenAI-compatible server on loopback."""

import base64
import json
import math
import re
import struct
import threading
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.batch_api import BatchApi

KEY = "sk-not-a-real-key"


@dataclass
class Request:
    path: str
    body: dict
    is_batched: bool = False

    @property
    def is_chat(self):
        return self.path.endswith("/chat/completions")

    @property
    def text(self):
        """The last message of a chat, or all that is to be embedded."""
        if self.is_chat:
            return self.body["messages"][-1]["content"]
        return "\n".join(self.body["input"])


@dataclass
class Response:
    """`body` is sent as JSON, unless it is text, or an iterator of pieces of text."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


def said(content, finish_reason="stop"):
    """A chat completion in which the model says this."""
    message = {"role": "assistant", "content": content}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return Response({"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 20}})


def refusal(status, message="no", code=None, **headers):
    """An error; `retry_after="5"` becomes a header."""
    named = {name.replace("_", "-"): str(value) for name, value in headers.items()}
    return Response({"error": {"message": message, "code": code, "type": code}}, status, named)


def bag_of_words(text, dimensions):
    vector = [0.0] * dimensions
    for word in re.findall(r"\w+", text.lower()) or [""]:
        number = zlib.crc32(word.encode(errors="replace"))
        vector[number % dimensions] += 1.0 if number >> 31 else -1.0
    norm = math.hypot(*vector)
    return [value / norm for value in vector] if norm else [1.0, *vector[1:]]


class Provider:
    """`intercept(request)` may wait, and may return a Response to send in place of the usual."""

    def __init__(self):
        self.reset()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.provider = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def reset(self):
        self.chat_calls = []
        self.embedding_calls = []
        self.intercept = None
        self.dimensions = 256
        self._scripts = {}
        self.batch_api = BatchApi(self._answer_in_batch)

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def script(self, text, entities=(), facts=()):
        """A chunk that holds `text` yields these, as dicts or as tuples.

        An entity is `(name, type)`, and a fact `(source, relation, target, [valid_at])`.
        """
        self._scripts[text] = (
            [_as_dict(each, ("name", "type")) for each in entities],
            [_as_dict(each, ("source", "relation", "target", "valid_at")) for each in facts],
        )

    def answer(self, request):
        (self.chat_calls if request.is_chat else self.embedding_calls).append(request)
        intercepted = self.intercept(request) if self.intercept else None
        return intercepted or self.usual_answer(request)

    def _answer_in_batch(self, body):
        request = Request("/v1/chat/completions", body, is_batched=True)
        response = (self.intercept and self.intercept(request)) or self.usual_answer(request)
        return response.status, response.body

    def usual_answer(self, request):
        if not request.is_chat:
            vectors = [bag_of_words(text, self.dimensions) for text in request.body["input"]]
            packed = [base64.b64encode(struct.pack(f"<{len(v)}f", *v)).decode() for v in vectors]
            data = [{"index": index, "embedding": each} for index, each in enumerate(packed)]
            return Response({"data": data, "usage": {"prompt_tokens": len(data)}})
        found = [reply for text, reply in list(self._scripts.items()) if text in request.text]
        entities = [entity for own, _ in found for entity in own]
        facts = [fact for _, own in found for fact in own]
        return said(json.dumps({"entities": entities, "facts": facts}))


def _as_dict(value, names):
    return value if isinstance(value, dict) else dict(zip(names, value, strict=False))


class _Server(ThreadingHTTPServer):
    request_queue_size = 256
    block_on_close = False


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # Tests kill workers in the middle of a call.
            super().handle()

    def do_POST(self):
        length = int(self.headers.get("Content-Length", 0))
        if len(raw := self.rfile.read(length)) < length:
            raise ConnectionError
        provider = self.server.provider
        if self.path.startswith(("/v1/files", "/v1/batches")):
            kind = self.headers.get("Content-Type")
            status, body = provider.batch_api.answer(self.command, self.path, kind, raw)
            response = Response(body, status)
        else:
            response = provider.answer(Request(self.path, json.loads(raw)))
        if isinstance(response.body, Iterator):
            self.send_response(response.status)
            self.send_header("Connection", "close")
            self.end_headers()
            self.wfile.writelines(piece.encode() for piece in response.body)
            return
        text = response.body if isinstance(response.body, str) else json.dumps(response.body)
        self.send_response(response.status)
        headers = {"Content-Type": "application/json", "Content-Length": len(text.encode())}
        for name, value in (headers | response.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(text.encode())

    def do_GET(self):
        self.do_POST()

    def do_DELETE(self):
        self.do_POST()

    def log_message(self, *args):
        pass
