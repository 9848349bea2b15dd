"""The public surface, described without the submodules that define it.

`python tests/helpers/surface.py TREE FOLDER` describes as much of the installed packages as the
manual in TREE shows. It goes by words, so strike out by hand a name that the manual uses in another
sense, and the constructor of a class that it never makes.

The description in tests/release/ is of release edcf2f1: never write over it.
"""

import ast
import dataclasses
import importlib
import inspect
import json
import re
import sys
from pathlib import Path

import gymnasium
import typer
from pydantic import BaseModel

import kachuful_env
from kachuful_agents import evaluate, tournament
from kachuful_app.cli import app
from kachuful_train import Tokens

PACKAGES = ("kachuful_env", "kachuful_agents", "kachuful_train")
PROTOCOLS = (
    "__call__",
    "__contains__",
    "__enter__",
    "__exit__",
    "__getitem__",
    "__iter__",
    "__len__",
)
PAGES = ("README.md", "docs/*.md", "checkpoints/README.md", "agents/js/README.md")


class Source(str):
    """Text that a signature shows as it is."""

    __repr__ = str.__str__


def literal(value):
    if isinstance(value, BaseModel):
        return "..."  # A section's defaults are pinned with its own class.
    if isinstance(value, Path):
        return repr(value.as_posix())
    return "..." if "<" in repr(value) else repr(value)


def signature(function):
    parameters = [
        each.replace(
            annotation=each.empty,
            default=each.empty if each.default is each.empty else Source(literal(each.default)),
        )
        for each in inspect.signature(function).parameters.values()
    ]
    return inspect.Signature(parameters)


def is_ours(cls):
    return cls.__module__.startswith("kachuful")


def constructor(cls):
    """The constructor's signature, or None where callers can't use one."""
    if issubclass(cls, Exception):
        return None
    found = signature(cls)
    return None if any(name.startswith("_") for name in found.parameters) else found


def class_stub(name, cls, instance=None, constructed=True):
    members = dict.fromkeys(getattr(instance, "__dict__", ()))
    for base in filter(is_ours, reversed(cls.__mro__)):
        members |= dict.fromkeys(inspect.get_annotations(base)) | dict(vars(base))
    if dataclasses.is_dataclass(cls):
        members |= dict.fromkeys(field.name for field in dataclasses.fields(cls))
    defaults = {}
    if issubclass(cls, BaseModel):
        members = {key: value for key, value in members.items() if not key.startswith("model_")}
        defaults = {
            key: f" = {literal(field.get_default(call_default_factory=True))}"
            for key, field in cls.model_fields.items()
            if not field.is_required()
        }
    lines = [f"class {name}:"]
    if constructed and (found := constructor(cls)) is not None:
        lines.append(f"    def __new__{found}: ...")
    for key, member in sorted(members.items()):
        if key.startswith("_") and key not in PROTOCOLS:
            continue
        if inspect.isfunction(member) or isinstance(member, classmethod | staticmethod):
            lines.append(f"    def {key}{signature(getattr(cls, key))}: ...")
        else:
            lines.append(f"    {key}: object{defaults.get(key, '')}")
    if len(lines) == 1:
        lines[0] += " ..."
    return "\n".join(lines)


def returned():
    """What public calls return, of classes that no `__all__` names. The keys are only labels."""
    rules = {"players": 3, "schedule": [1]}
    played = tournament(["heuristic", "random"], rules, deals=2, workers=1).rounds[0]
    mixed = evaluate("random", ["random", "heuristic"], rules, deals=2)
    return {
        "Encoding": kachuful_env.env().encoding,
        "Deck": kachuful_env.Rules().deck,
        "HandSizeResult": mixed.by_hand_size[0],
        "LineUpEntry": mixed.line_up[0],
        "RoundRobin": played,
        "Standing": played.ranking[0],
        "Breakdown": played.breakdowns["random"],
        "GymEnv": gymnasium.make("Kachuful-v0").unwrapped,
        "VectorEnv": gymnasium.make_vec("Kachuful-v0", 2).unwrapped,
    }


def python_stubs():
    """A stub for each package, and one for `returned`. Annotations are left out."""
    instances = [kachuful_env.env(), kachuful_env.BatchEnv(tables=1), kachuful_env.Match()]
    instances[0].reset(seed=0)
    by_class = {type(each): each for each in instances}
    stubs = {}
    for package in map(importlib.import_module, PACKAGES):
        stubs[package.__name__] = [
            class_stub(name, value, by_class.get(value))
            if inspect.isclass(value := getattr(package, name))
            else f"def {name}{signature(value)}: ..."
            if callable(value)
            else f"{name}: object"
            for name in package.__all__
        ]
    stubs["returned"] = [
        class_stub(label, type(value), value, constructed=label.endswith("Env"))
        for label, value in returned().items()
    ]
    group = inspect.get_annotations(Tokens, eval_str=True)["cards"]
    stubs["returned"].append(class_stub("Group", group, constructed=False))
    return {name: "\n\n".join(parts) + "\n" for name, parts in stubs.items()}


def commands():
    """For each command, its arguments by position and its flags by each spelling."""
    described = {}
    for name, command in typer.main.get_command(app).commands.items():
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        described[name] = {
            f"argument {place} ({each.name})": usage(each)
            for place, each in enumerate(arguments, 1)
        } | {
            flag: ("negated " if flag in each.secondary_opts else "") + usage(each)
            for each in command.params
            if each not in arguments
            for flag in [*each.opts, *each.secondary_opts]
        }
    return described


def usage(parameter):
    takes = "switch" if getattr(parameter, "is_flag", False) else "value"
    if parameter.multiple or parameter.nargs != 1:
        takes = "values"
    return f"{takes}, " + (
        "required" if parameter.required else f"default {literal(parameter.default)}"
    )


def manual_code(tree):
    """The examples, and all that the pages set as code."""
    pages = "\n".join(page.read_text() for pattern in PAGES for page in tree.glob(pattern))
    examples = [example.read_text() for example in tree.glob("examples/*.*")]
    return "\n".join([*re.findall(r"```.*?```|`.*?`", pages, re.DOTALL), *examples])


def shown(definitions, words):
    """Those definitions of a stub that `words` name, each class with only such members."""
    kept = []
    for each in definitions:
        if isinstance(each, ast.ClassDef):
            each.body = shown(each.body, words) or [ast.Expr(ast.Constant(...))]
            kept.append(each)
        elif isinstance(each, ast.FunctionDef):
            if each.name in words or each.name.startswith("__"):
                kept.append(each)
        elif isinstance(each, ast.AnnAssign) and each.target.id in words:
            kept.append(each)
    return kept


if __name__ == "__main__":
    tree, folder = map(Path, sys.argv[1:])
    words = set(re.findall(r"\w+", manual_code(tree)))
    for name, stub in python_stubs().items():
        module = ast.Module(shown(ast.parse(stub).body, words), [])
        (folder / f"{name}.pyi").write_text(f"# ruff: noqa\n{ast.unparse(module)}\n")
    (folder / "commands.json").write_text(json.dumps(commands(), indent=2) + "\n")
