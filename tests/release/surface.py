"""Describes today's public surface: each entry, such as a method or a JSON object, as words.

    name        exists, and can be given by name
    name@0      is the first positional argument; `#0` is one that has no public name
    name!       is required
    name=10     has this default
    name:value  accepts this value, or this spelling

An entry's name begins with its kind. What follows `->` is a result, and what follows `<-` an input.
"""

import ast
import asyncio
import dataclasses
import inspect
import json
import os
import shlex
import sys
import typing
from collections import defaultdict
from unittest import mock

import mcp
import typer

import epigraph
from epigraph.cli.main import app
from epigraph.settings import Settings, variable_of
from tests.release.story import DATA, DOMAIN
from tests.web.serving import client_of, served


def name_in(word):
    return word.partition("=")[0].partition(":")[0].partition("@")[0].removesuffix("!")


def packed(words):
    """One line, without the names that other words imply."""
    implied = {name_in(word) for word in words if word != name_in(word)}
    return " ".join(sorted(words - implied))


def breaks(released, today):
    """What would break a caller who relies on `released`, whose entries are packed."""
    found = []
    for entry, line in released.items():
        if entry not in today:
            found.append(f"{entry}: is gone")
            continue
        words = set(line.split())
        promised = {word for word in words if word[-1] != "!"} | set(map(name_in, words))
        found += [f"{entry}: lost {word}" for word in sorted(promised - today[entry])]
        demanded = {word for word in today[entry] - words if word[-1] == "!"}
        found += [f"{entry}: now requires {word[:-1]}" for word in sorted(demanded)]
    return found


def _shown(value):
    return repr(value).replace(" ", "")


def arguments(function):
    words = set()
    given = inspect.signature(function).parameters.values()
    for place, each in enumerate(each for each in given if each.name != "self"):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            words |= {"*", f"*@{place}"} if each.kind == each.VAR_POSITIONAL else {"**"}
            continue
        name = f"#{place}" if each.kind == each.POSITIONAL_ONLY else each.name
        default = "!" if each.default is each.empty else f"={_shown(each.default)}"
        words |= {name, name + default}
        if each.kind == each.POSITIONAL_OR_KEYWORD:
            words.add(f"{name}@{place}")
    return words


def _hints(annotated):
    """Its type hints, with the names that its module imports only for type checkers."""
    owner = inspect.unwrap(annotated)
    names = {}
    for each in reversed(getattr(owner, "__mro__", [owner])):
        if each.__module__.startswith("epigraph"):
            module = sys.modules[each.__module__]
            names |= vars(module)
            for node in ast.parse(inspect.getsource(module)).body:
                if isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING"):
                    exec(compile(ast.Module(node.body, []), module.__file__, "exec"), names)
    return typing.get_type_hints(annotated, localns=names)


def _attributes(found, entry, hint, within=()):
    """Results go by the path to them, as their classes' names are not public."""
    for inner in typing.get_args(hint):
        _attributes(found, entry, inner, within)
    if not isinstance(hint, type) or hint in within:
        return
    if hasattr(hint, "model_fields"):
        fields = {name: field.annotation for name, field in hint.model_fields.items()}
    elif dataclasses.is_dataclass(hint) or hasattr(hint, "_fields"):
        fields = {name: inner for name, inner in _hints(hint).items() if name[0] != "_"}
    else:
        return
    found[entry] |= set(fields)
    found[entry] |= {f"{name}@{place}" for place, name in enumerate(getattr(hint, "_fields", ()))}
    for name, member in inspect.getmembers_static(hint):
        is_offered = isinstance(member, property) or name == "mermaid"
        if is_offered and not name.startswith(("_", "model_")):
            found[entry].add(name)
    for name, inner in fields.items():
        _attributes(found, f"{entry} {name}", inner, (*within, hint))


def _methods(kind):
    found = inspect.getmembers(kind, inspect.isfunction)
    protocols = ("__init__", "__enter__", "__exit__", "__aenter__", "__aexit__")
    return {name: method for name, method in found if name[0] != "_" or name in protocols}


def python():
    found = defaultdict(set, {"python epigraph": set(epigraph.__all__)})
    for name in epigraph.__all__:
        kind = getattr(epigraph, name)
        if hasattr(kind, "model_fields"):
            for field, info in kind.model_fields.items():
                default = info.get_default(call_default_factory=True)
                ending = "!" if info.is_required() else f"={_shown(default)}"
                found[f"python {name}"] |= {field, field + ending}
        elif isinstance(kind, type) and issubclass(kind, Exception):
            found[f"python {name} bases"] = {base.__name__ for base in kind.__mro__[1:-2]}
    found["python InvalidInput()"] = arguments(epigraph.InvalidInput.__init__)
    found["python InvalidInput"] = set(vars(epigraph.InvalidInput("why", "where")))
    for kind in (epigraph.Client, epigraph.AsyncClient):
        for name, method in _methods(kind).items():
            entry = f"python {kind.__name__}.{name}"
            found[entry] = set() if name.endswith("exit__") else arguments(method)
            found[entry].add("(async)" if inspect.iscoroutinefunction(method) else "(sync)")
            hints = _hints(method)
            for argument, hint in hints.items():
                if typing.get_origin(hint) is typing.Unpack:
                    found[entry] |= set(typing.get_args(hint)[0].__annotations__)
                for each in (hint, *typing.get_args(hint)):
                    if typing.get_origin(each) is typing.Literal:
                        found[entry] |= {f"{argument}:{v}" for v in typing.get_args(each)}
            if kind is epigraph.Client:
                _attributes(found, f"{entry} ->", hints.get("return"))
    return dict(found)


def commands(command=None, entry="command epigraph"):
    command = command or typer.main.get_command(app)
    words, place = set(), 0
    for each in command.params:
        if each.param_type_name == "argument":
            words.add(f"{each.opts[0]}@{place}")
            place += 1
        words |= {*each.opts, *each.secondary_opts}
        takes = [getattr(choice, "value", choice) for choice in each.type_descriptor.choices or ()]
        takes += [f"${each.envvar}"] if each.envvar else []
        takes += ["..."] if each.multiple or each.nargs == -1 else []
        takes += ["(flag)"] if getattr(each, "is_flag", False) else []
        name = each.opts[0]
        words |= {f"{name}:{value}" for value in takes}
        if each.required:
            words.add(f"{name}!")
        elif each.default is not None and each.default is not False:
            words.add(f"{name}={_shown(getattr(each.default, 'value', each.default))}")
    found = {entry: words}
    for name, inner in getattr(command, "commands", {}).items():
        found |= commands(inner, f"{entry} {name}")
    return found


def environment():
    words = set()
    for field, info in Settings.model_fields.items():
        name = variable_of(field)
        words.add(name)
        if info.default_factory is None:
            words.add(name + ("!" if info.is_required() else f"={_shown(info.default)}"))
        for each in (info.annotation, *typing.get_args(info.annotation)):
            if typing.get_origin(each) is typing.Literal:
                words |= {f"{name}:{value}" for value in typing.get_args(each)}
    return {"environment": words}


def _forms(schema, document):
    """The schema and its alternatives, with references followed and arrays opened."""
    if "$ref" in schema:
        target = document
        for step in schema["$ref"].split("/")[1:]:
            target = target[step]
        yield from _forms(target, document)
    yield schema
    inner = [*schema.get("anyOf", ()), *schema.get("oneOf", ()), *schema.get("allOf", ())]
    inner += schema.get("patternProperties", {}).values()
    # An MCP tool shows the values of its links, which take any key, under the usual one.
    inner.append(schema.get("properties", {}).get("relates_to"))
    for each in (*inner, schema.get("items"), schema.get("additionalProperties")):
        if isinstance(each, dict):
            yield from _forms(each, document)


def _properties(found, entry, schema, document, *, is_input, within=()):
    for form in _forms(schema, document):
        if id(form) in within:
            continue
        for name, inner in form.get("properties", {}).items():
            found[entry].add(name)
            if is_input:
                if name in form.get("required", ()):
                    found[entry].add(f"{name}!")
                if inner.get("default") is not None:
                    found[entry].add(f"{name}={_shown(inner['default'])}")
                for each in _forms(inner, document):
                    found[entry] |= {f"{name}:{value}" for value in each.get("enum", ())}
            path = (*within, id(form))
            _properties(found, f"{entry} {name}", inner, document, is_input=is_input, within=path)


def _keys(found, entry, value):
    if isinstance(value, list):
        for item in value:
            _keys(found, entry, item)
    elif isinstance(value, dict):
        for key, item in value.items():
            found[entry].add(key)
            _keys(found, f"{entry} {key}", item)


def _http(found, deployment):
    key = json.loads((DATA / "shown.json").read_text())["key"]
    with served(deployment.store) as url, client_of(url) as client:
        _keys(found, "http refusal ->", client.get("/v1/domains").json())
        client.headers["Authorization"] = f"Bearer {key}"
        document = client.get("/openapi.json").json()
        # Its schema leaves this answer open.
        episode = client.get(f"/v1/domains/{DOMAIN}/episodes/seattle").json()
        _keys(found, "http an episode ->", episode)
        found["http pages"] = {"/"} if client.get("/").is_success else set()
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            entry = f"http {method.upper()} {path.replace('/v1/domains/{domain}', '~')}"
            given = {f"{p['in']}.{p['name']}": p for p in operation.get("parameters", ())}
            given = {name.removeprefix("query."): p for name, p in given.items()}
            schema = {
                "properties": {name: each["schema"] for name, each in given.items()},
                "required": [name for name, each in given.items() if each.get("required")],
            }
            _properties(found, entry, schema, document, is_input=True)
            if body := operation.get("requestBody"):
                found[entry] |= {"(body)", "(body)!" if body.get("required") else "(body)"}
                schema = body["content"]["application/json"]["schema"]
                _properties(found, f"{entry} <-", schema, document, is_input=True)
            for status, answer in operation["responses"].items():
                if status.startswith("2"):
                    found[entry].add(f"({status})")
                    schema = answer.get("content", {}).get("application/json", {}).get("schema", {})
                    _properties(found, f"{entry} ->", schema, document, is_input=False)


# In order, on the release's database. `{pending}` is a merge candidate, and `{event}`, `{key}` and
# `{import_}` come from earlier answers.
_COMMANDS = """
status | retry --wait | facts 'Dana Whitfield' --history | search Seattle | context Seattle
summarize --thread dana@example.com | list | show seattle | thread dana@example.com
entity 'Dana Whitfield' | entity 'Dana Whitfield' --mermaid | explain 'Dana Whitfield' | export
export --output {folder}/export.json | traverse seattle | link kiln halden | unlink kiln halden
link kiln note --target-domain notes | merges list | merges show {pending}
merges accept --all --dry-run | merges defer {pending} | merges reject {pending}
merges undo {event} | merges accept {pending} --dry-run | merges merge Petrel Skua
merges split 'Dana Whitfield' --episode norvale | merges history | sweep --full | verify | rebuild
record --topic Tea --context Mornings --decision Green --rationale Calm --id tea --no-wait
update --id tea --title Tea --no-wait | forget episode:kiln | restore kiln
ingest {folder}/more.jsonl --dry-run | ingest {folder}/more.jsonl --wait | imports list
imports show {import_} | ingest {folder}/held.jsonl --no-wait --domain held
imports pause {import_} --domain held | imports resume {import_} --no-wait --domain held
imports cancel {import_} --domain held | retention --days 36500 | capacity | audit | configure
reembed --no-wait | reextract --no-wait --domain notes | eval {folder}/labels.jsonl --mistakes
domains create spare | domains list | domains describe spare | domains set spare --description x
domains select spare | domains delete spare --yes | keys create spare | keys list
keys revoke {key} | health | metrics | migrate | up | env | down
"""
_FILES = {
    "more.jsonl": '{"id": "more", "content": "More news."}\n{"content": 1, "tags": {}}\n',
    "held.jsonl": '{"id": "held", "content": "Not yet."}\n',
    "labels.jsonl": '{"sentence": "Al knows Bo.", "relation": "KNOWS", "pairs": [["Al", "Bo"]]}\n',
}


def _outputs(found, memory, folder):
    for name, text in _FILES.items():
        (folder / name).write_text(text)
    # In a home of its own, `down` stops nothing and `domains select` is seen by no other test.
    env = {"EPIGRAPH_HOME": str(folder / "home")}
    # With no tokens to spend, this domain's import stays unfinished.
    memory.client.create_domain("held")
    memory.json("configure", "--token-budget", "0", "--domain", "held")
    settings = memory.json("configure", "--domain", "notes")["settings"]
    found["json a domain's settings"] = {
        *settings,
        *(f"{k}={_shown(v)}" for k, v in settings.items()),
    }
    known = {"folder": folder}
    for line in _COMMANDS.strip().replace("\n", " | ").split(" | "):
        result = memory.cli(
            *(word.format(**known) for word in shlex.split(line)), "--json", env=env
        )
        # One line of this file is bad, so that a problem is reported.
        assert result.exit_code == int("more.jsonl" in line), f"{line}: {result.output}"
        answer = json.loads(result.stdout)
        _keys(found, f"json {line} ->", answer)
        if line == "merges list":
            (known["pending"],) = [
                each["id"]
                for each in answer["candidates"]
                if each["a_name"] == each["b_name"] == "Inês Brandão"
            ]
        elif line.startswith("ingest"):
            known["import_"] = answer.get("import")
        elif line.startswith(("merges reject", "keys create")):
            known["event" if line.startswith("merges") else "key"] = answer["id"]


_CALLS = {
    "store_memory": {"id": "kept", "content": "Tea is at four."},
    "get_episode_status": {"id": "kept", "waitSeconds": 60},
    "edit_memory": {"id": "kept", "title": "Tea"},
    "memory.updateKnowledge": {"id": "kept", "content": "Tea is at five."},
    "get_memory": {"id": "seattle"},
    "recall_memories": {"strategy": "content", "query": "Seattle"},
    "search_memory_content": {"query": "Seattle"},
    "traverse_memories": {"startNodeId": "seattle"},
    "generate_mermaid_graph": {"startNodeId": "seattle"},
    "get_entity_facts": {"entity": "Dana Whitfield"},
    "get_context": {"question": "Seattle"},
    "summarize_memories": {"thread": "dana@example.com"},
    "forget_memory": {"id": "porto"},
    "restore_memory": {"id": "porto"},
    "get_capacity": {},
    "list_domains": {},
    "create_domain": {"id": "made"},
    "select_domain": {"id": "made"},
}


async def _tools(found, deployment, folder):
    """A tool counts if it answers to its name. It may be listed with an underscore for a dot."""
    env = os.environ | deployment.env | {"EPIGRAPH_HOME": str(folder / "home")}
    # A server that is given a domain lets no agent select another.
    deployment.memory.cli("domains", "select", DOMAIN, env={"EPIGRAPH_HOME": env["EPIGRAPH_HOME"]})
    command = mcp.StdioServerParameters(
        command=sys.executable, args=["-m", "epigraph", "mcp"], env=env
    )
    async with mcp.Client(command) as client:
        listed = {tool.name.replace(".", "_"): tool for tool in (await client.list_tools()).tools}
        results = {name: await client.call_tool(name, given) for name, given in _CALLS.items()}
    for name, result in results.items():
        assert not result.is_error, f"{name}: {result.content}"
        schema = listed[name.replace(".", "_")].input_schema
        found[f"mcp {name}"] = set()
        _properties(found, f"mcp {name}", schema, schema, is_input=True)
        _keys(found, f"mcp {name} ->", result.structured_content)


def running(deployment, folder):
    """HTTP, the commands' JSON and MCP, as they answer from the release's database."""
    found = defaultdict(set)
    deployment.start_worker()
    _http(found, deployment)
    deployment.memory.client.wait()
    # Typer's runner would build every command anew for each call, which takes half of the time.
    with mock.patch("typer.testing._get_command", return_value=typer.main.get_command(app)):
        _outputs(found, deployment.memory, folder)
    asyncio.run(_tools(found, deployment, folder))
    return dict(found)
