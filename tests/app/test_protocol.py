"""`kachuful serve` on stdin and stdout, and the schemas of what it reads and writes."""

import io
import json
import re
import subprocess
import sys

import pytest
from jsonschema import Draft202012Validator

from contract import CASES, DOCS, SAMPLE, VECTORS, VIEW, reply_of
from kachuful_agents import load_bot
from kachuful_app import schemas
from kachuful_app.serving import serve_lines
from kachuful_app.serving.protocol import MAX_LINE_BYTES
from kachuful_env import Match, Rules
from kachuful_env.views import REQUIRED
from kachuful_env.views.reader import OPTIONAL
from playing import random_play, random_rules

LINE = json.dumps(VIEW).encode()
PAGE = (DOCS / "bots.md").read_text(encoding="utf-8")


def served(text):
    replies = io.BytesIO()
    serve_lines(load_bot("heuristic"), io.BytesIO(text), replies)
    return [json.loads(line) for line in replies.getvalue().splitlines()]


def published(name):
    schema = json.loads((DOCS / f"contract/{name}.schema.json").read_text(encoding="utf-8"))
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


def test_each_line_is_answered_before_the_next_and_stdout_holds_only_replies():
    command = [sys.executable, "-m", "kachuful_app", "serve", str(SAMPLE)]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as server:

        def ask(view):
            print(json.dumps(view), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())

        for case in VECTORS["refused"]:
            assert case["field"] in ask(case["view"])["error"]
        for case in CASES.values():
            assert ask(case["view"]) == reply_of(case)
        rest, warnings = server.communicate()
    assert (server.returncode, rest) == (0, "")
    assert "was not trained with" in warnings


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        (b"{", "not valid JSON"),
        (b"\xff\xfd\xfc\xfb", "not valid JSON"),
        (b"[" * 50_000, "nested too deeply"),
        (b"[" + LINE + b"]", "a view must be a JSON object"),
        (LINE[:-1] + b', "seat": 2}', '"seat" is given twice'),
        (b"x" * (3 * MAX_LINE_BYTES), "longer than the limit of 65,536 bytes"),
        (b" " * (3 * MAX_LINE_BYTES) + LINE, "longer than the limit of 65,536 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_gets_one_error_and_the_next_is_served(line, problem):
    error, move = served(line + b"\n" + LINE + b"\n")
    assert problem in error["error"]
    assert move["card"] in ("4H", "AH")


def test_a_line_may_fill_the_limit():
    assert served(LINE.ljust(MAX_LINE_BYTES) + b"\n") == served(LINE)


def test_a_byte_order_mark_crlf_and_blank_lines_change_nothing():
    assert served(b"\xef\xbb\xbf" + LINE + b"\r\n\r\n  \n" + LINE) == served(LINE + b"\n") * 2


def test_the_manuals_exchange_is_what_the_server_says():
    view, reply = PAGE.split("$ kachuful serve heuristic\n")[1].splitlines()[:2]
    assert served(view.encode()) == [json.loads(reply)]


def test_the_published_schemas_are_the_servers():
    for name, schema in {"view": schemas.VIEW, "reply": schemas.REPLY}.items():
        stored = published(name).schema
        assert stored == {"$schema": stored["$schema"]} | schema, "run docs/contract/make.py"


def test_the_view_schema_has_every_field_and_rule():
    fields = schemas.VIEW["properties"]
    assert set(fields) == {*REQUIRED, *OPTIONAL}
    assert set(fields["rules"]["properties"]) == set(Rules.model_fields)


def test_real_views_and_replies_fit_the_schemas():
    views = [case["view"] for name, case in CASES.items() if name != "loose spelling"]
    for seed in range(15):
        views += [
            v.to_dict() for v in list(random_play(Match(random_rules(seed), seed=seed)))[::50]
        ]
    shown_view, shown_replies = re.findall(r"```json\n(.*?)```", PAGE, re.DOTALL)
    replies = [case["reply"] for case in CASES.values()] + served(LINE + b"\n{}")
    replies += [case["reply"] for case in VECTORS["values"]["cases"]]
    for name, examples in {
        "view": [*views, json.loads(shown_view)],
        "reply": [*replies, *map(json.loads, shown_replies.splitlines())],
    }.items():
        validator = published(name)
        assert [error.message for one in examples for error in validator.iter_errors(one)] == []


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("view", VIEW | {"hand": ["1S"]}),
        ("view", VIEW | {"tricks": []}),
        ("view", VIEW | {"rules": {"scoring": {"bonus": 1}}}),
        ("view", {"rules": {}}),
        ("reply", {}),
        ("reply", {"bid": 1, "card": "AS"}),
    ],
)
def test_the_schemas_refuse_what_is_malformed(name, data):
    assert not published(name).is_valid(data)
