"""The scripted server's files and batches, after OpenAI's reference for them."""

import json
import re
import threading
import time
from email import policy
from email.parser import BytesParser
from itertools import count
from urllib.parse import parse_qsl, urlsplit

RUNNING = ("validating", "in_progress")
_ROUTES = {
    "POST /v1/files": "upload",
    "GET /v1/files": "list_files",
    "GET /v1/files/([^/]+)/content": "download",
    "DELETE /v1/files/([^/]+)": "delete",
    "POST /v1/batches": "create",
    "GET /v1/batches": "list_batches",
    "GET /v1/batches/([^/]+)": "retrieve",
    "POST /v1/batches/([^/]+)/cancel": "cancel",
}
_UNRUN = {
    "expired": "This request could not be executed before the completion window expired.",
    "cancelled": "This request was not executed because the batch was cancelled.",
}


def error(status, message="no", code=None):
    return status, {"error": {"message": message, "type": "invalid_request_error", "code": code}}


class BatchApi:
    """A batch takes one step each time it is retrieved. With `is_held`, it stays in progress.

    `before(action)` and `after(action)` may wait, and may return `(status, body)` to answer with.
    """

    def __init__(self, answer_chat):
        self.files, self.contents, self.batches = {}, {}, {}
        # By batch, the lines of its input; and every request that was run.
        self.requests, self.answered = {}, []
        self.before = self.after = None
        self.is_held = False
        # How many requests a batch has run when it is cancelled.
        self.run_when_cancelled = 0
        self.max_requests, self.max_bytes, self.max_enqueued_tokens = 50_000, 200_000_000, 10**12
        self.page_size = 100
        self._answer_chat = answer_chat
        self._numbers = count(1)
        self._lock = threading.RLock()

    def answer(self, method, address, content_type, raw):
        url = urlsplit(address)
        for route, action in _ROUTES.items():
            if found := re.fullmatch(route, f"{method} {url.path}"):
                given = found.groups() or [_parameters(url.query, content_type, raw)]
                return (self.before and self.before(action)) or self._act(action, *given)
        return error(404, "Invalid URL")

    def _act(self, action, given):
        with self._lock:
            if isinstance(given, str) and given not in self.files and given not in self.batches:
                return error(404, f"No such object: {given}")
            status, body = getattr(self, f"_{action}")(given)
            body = json.loads(json.dumps(body))
        return (self.after and self.after(action)) or (status, body)

    def holds(self, text):
        with self._lock:
            return any(text in content for content in self.contents.values())

    def with_status(self, *statuses):
        with self._lock:
            return [key for key, batch in self.batches.items() if batch["status"] in statuses]

    def finish(self, batch_id, status="completed", run=None):
        """Runs its first `run` requests, or all. Results come in another order than requests."""
        with self._lock:
            batch, requests = self.batches[batch_id], self.requests[batch_id]
            done, failed = [], []
            for position, request in enumerate(requests):
                line = {"id": f"batch_req_{next(self._numbers)}", "custom_id": request["custom_id"]}
                if run is not None and position >= run:
                    cause = {"code": f"batch_{status}", "message": _UNRUN[status]}
                    failed.append(line | {"response": None, "error": cause})
                    continue
                self.answered.append(request)
                code, body = self._answer_chat(request["body"])
                response = {"status_code": code, "request_id": line["id"], "body": body}
                (done if code == 200 else failed).append(
                    line | {"response": response, "error": None}
                )
            for kind, lines in (("output", done), ("error", failed)):
                if text := "".join(f"{json.dumps(line)}\n" for line in reversed(lines)):
                    made = self._store(f"{batch_id}_{kind}.jsonl", "batch_output", text)
                    batch[f"{kind}_file_id"] = made["id"]
            batch["request_counts"] |= {"completed": len(done), "failed": len(failed)}
            batch |= {"status": status, f"{status}_at": int(time.time())}

    def expire_one(self):
        """Ends a batch that is in progress, with half of its requests run. Returns how many."""
        with self._lock:
            chosen = self.with_status("in_progress")[:1]
            for key in chosen:
                self.finish(key, "expired", len(self.requests[key]) // 2)
        return len(chosen)

    def fail(self, batch_id, code, message="no"):
        cause = {"code": code, "message": message, "line": None, "param": None}
        errors = {"object": "list", "data": [cause]}
        self.batches[batch_id] |= {"status": "failed", "errors": errors}

    def _store(self, name, purpose, text):
        key = f"file-{next(self._numbers)}"
        self.contents[key] = text
        self.files[key] = {
            "id": key,
            "object": "file",
            "bytes": len(text.encode()),
            "status": "processed",
            "created_at": int(time.time()),
            "filename": name,
            "purpose": purpose,
        }
        return self.files[key]

    def _upload(self, form):
        name, content = form["file"].get_filename(), form["file"].get_payload(decode=True)
        if form["purpose"].get_payload() != "batch" or not name.endswith(".jsonl") or not content:
            return error(400, "Invalid file format for Batch API. Must be .jsonl")
        if len(content) > self.max_bytes:
            return error(413, "File is too large.")
        return 200, self._store(name, "batch", content.decode())

    def _page(self, items, query):
        items = list(items)[::-1]
        keys = [each["id"] for each in items]
        rest = items[keys.index(query["after"]) + 1 :] if query.get("after") in keys else items
        page = rest[: min(int(query.get("limit", 10_000)), self.page_size)]
        return 200, {"object": "list", "data": page, "has_more": len(rest) > len(page)}

    def _list_files(self, query):
        return self._page(
            (f for f in self.files.values() if f["purpose"] == query["purpose"]), query
        )

    def _list_batches(self, query):
        return self._page(self.batches.values(), query)

    def _download(self, file_id):
        return 200, self.contents[file_id]

    def _delete(self, file_id):
        del self.files[file_id], self.contents[file_id]
        return 200, {"id": file_id, "object": "file", "deleted": True}

    def _create(self, body):
        if body["input_file_id"] not in self.files or body["completion_window"] != "24h":
            return error(400, "Invalid 'input_file_id' or 'completion_window'.")
        key = f"batch_{next(self._numbers)}"
        lines = self.contents[body["input_file_id"]].removesuffix("\n").split("\n")
        self.requests[key] = list(map(json.loads, lines))
        self.batches[key] = body | {
            "id": key,
            "object": "batch",
            "status": "validating",
            "errors": None,
            "created_at": int(time.time()),
            "output_file_id": None,
            "error_file_id": None,
            "request_counts": {"total": 0, "completed": 0, "failed": 0},
        }
        return 200, self.batches[key]

    def tokens_of(self, batch_id):
        return len(json.dumps(self.requests[batch_id])) // 4

    def _flaw(self, batch):
        requests = self.requests[batch["id"]]
        enqueued = sum(map(self.tokens_of, [batch["id"], *self.with_status("in_progress")]))
        flaws = {
            "invalid_url": {(r["method"], r["url"]) for r in requests}
            != {("POST", batch["endpoint"])},
            "duplicate_custom_id": len({r["custom_id"] for r in requests}) < len(requests),
            "mismatched_model": len({r["body"]["model"] for r in requests}) > 1,
            "maximum_requests_exceeded": len(requests) > self.max_requests,
            "token_limit_exceeded": enqueued > self.max_enqueued_tokens,
        }
        return next((code for code, is_flawed in flaws.items() if is_flawed), None)

    def _retrieve(self, batch_id):
        batch = self.batches[batch_id]
        if batch["status"] == "validating" and (code := self._flaw(batch)):
            self.fail(batch_id, code)
        elif batch["status"] == "validating":
            batch["status"] = "in_progress"
            batch["request_counts"]["total"] = len(self.requests[batch_id])
        elif batch["status"] == "in_progress" and not self.is_held:
            self.finish(batch_id)
        elif batch["status"] == "cancelling":
            self.finish(batch_id, "cancelled", self.run_when_cancelled)
        return 200, batch

    def _cancel(self, batch_id):
        batch = self.batches[batch_id]
        if batch["status"] not in RUNNING:
            return error(409, f"Cannot cancel a batch with status '{batch['status']}'.")
        batch["status"] = "cancelling"
        return 200, batch


def _parameters(query, content_type, raw):
    if not str(content_type).startswith("multipart/"):
        return json.loads(raw) if raw else dict(parse_qsl(query))
    head = f"Content-Type: {content_type}\r\n\r\n".encode()
    parts = BytesParser(policy=policy.HTTP).parsebytes(head + raw).iter_parts()
    return {part.get_param("name", header="content-disposition"): part for part in parts}
