"""A program that follows the manual of release edcf2f1 keeps working.

Additions pass. A change fails, unless it is one of the `DELIBERATE` ones.
"""

import json
import shutil
import subprocess
from pathlib import Path

import griffe
import gymnasium
import pettingzoo
import pytest

import kachuful_env
import surface
from kachuful_agents import Bot, BotError, SimpleBot, StatefulBot
from kachuful_env import IllegalMoveError, KachufulError, ViewError

ROOT = Path(__file__).parents[2]
RELEASE = Path(__file__).with_name("edcf2f1")
COMMANDS = json.loads((RELEASE / "commands.json").read_text())
# CHANGELOG.md, 0.2.0: hints come from search.
COMMANDS["play"]["--hint-bot"] = "value, default 'builtin:master:128'"
DELIBERATE = {
    # CHANGELOG.md, 0.2.0, Training: `export` no longer replaces a file unasked.
    "kachuful_train": ["export(overwrite): Parameter default was changed"],
}
"""By package, the breaks that the changelog gives an upgrade step for."""


def breaks(released, today):
    old, new = (griffe.visit("stub", Path("stub.py"), code) for code in (released, today))
    return [*map(described, griffe.find_breaking_changes(old, new)), *lost(old, new)]


def described(breakage):
    name = breakage.obj.path.removeprefix("stub.")
    if isinstance(breakage.old_value, griffe.Parameter):
        name += f"({breakage.old_value.name})"
    return f"{name}: {breakage.kind.value}"


def lost(old, new):
    """What griffe lets go: special methods, and a parameter that `**fields` would swallow."""
    for name, member in old.members.items():
        if name not in new.members:
            yield f"{member.path}: is gone"
        elif member.is_function and new[name].is_function:
            for parameter in member.parameters:
                if (
                    "variadic" not in parameter.kind.value
                    and parameter.name not in new[name].parameters
                ):
                    yield f"{member.path}: has no parameter {parameter.name}"
        elif member.is_class:
            yield from lost(member, new[name])


@pytest.fixture(scope="module")
def stubs():
    return surface.python_stubs()


@pytest.mark.parametrize("name", [*surface.PACKAGES, "returned"])
def test_released_names_keep_their_signatures_and_members(stubs, name):
    assert breaks((RELEASE / f"{name}.pyi").read_text(), stubs[name]) == DELIBERATE.get(name, [])


@pytest.mark.parametrize(
    ("parameters", "compatible"),
    [
        ("a, b=1, new=0, *, c=2, newer=0, **fields", True),
        ("a: int | str, b=1, c=2, **fields", True),
        ("a, new=0, b=1, *, c=2, **fields", False),
        ("a, b=1, *, renamed=2, **fields", False),
        ("a, b=1, *, c=2, needed, **fields", False),
        ("a, b=1, *, c=3, **fields", False),
        ("a, *, b=1, c=2, **fields", False),
        ("a, b=1, *, c=2", False),
    ],
)
def test_only_a_change_that_breaks_a_caller_counts(parameters, compatible):
    stub = "class Match:\n    def __new__({}): ..."
    found = breaks(stub.format("a, b=1, *, c=2, **fields"), stub.format(parameters))
    assert (not found) == compatible


def test_released_classes_keep_their_bases():
    assert all(issubclass(each, KachufulError) for each in (BotError, IllegalMoveError, ViewError))
    assert issubclass(KachufulError, ValueError)
    assert issubclass(SimpleBot, Bot)
    assert issubclass(StatefulBot, Bot)
    assert issubclass(kachuful_env.KachufulEnv, pettingzoo.AECEnv)


def test_a_subclass_of_a_bot_has_no_new_method_to_write():
    assert Bot.__abstractmethods__ <= {"act"}
    assert SimpleBot.__abstractmethods__ <= {"choose"}
    assert StatefulBot.__abstractmethods__ <= {"choose"}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_released_command_keeps_its_arguments_flags_and_defaults(command):
    released, today = COMMANDS[command], surface.commands()[command]
    assert {name: today.get(name) for name in released} == released
    assert [name for name in today.keys() - released.keys() if "required" in today[name]] == []


@pytest.mark.parametrize("name", ["Kachuful-v0", "kachuful_agents:Kachuful-v0"])
def test_the_gymnasium_id_makes_one_environment_or_many(name):
    one, many = gymnasium.make(name, players=3), gymnasium.make_vec(name, 2, players=3)
    assert one.reset(seed=0)[0] in one.observation_space
    assert many.reset(seed=0)[0] in many.observation_space
    assert one.unwrapped.rules.players == 3
    assert not isinstance(many, gymnasium.vector.SyncVectorEnv)


def test_the_pettingzoo_id_makes_the_environment():
    env = pettingzoo.make("aec", "kachuful/kachuful-v0", players=3)
    assert isinstance(env.unwrapped, kachuful_env.KachufulEnv)
    assert len(env.possible_agents) == 3


def test_the_javascript_package_keeps_its_name_and_exports():
    script = """
        const all = Object.entries(await import("kachuful-bot"));
        const callable = all.filter(([, value]) => value instanceof Function);
        console.log(callable.map(([name]) => name).join());
    """
    # `make test` puts Node there on a machine that has none.
    program = shutil.which("node", path=ROOT / ".venv/node/bin") or "node"
    node = [program, "--input-type=module", "--eval", script]
    exported = subprocess.check_output(node, cwd=ROOT / "agents/js", text=True)
    assert set(exported.strip().split(",")) >= {"BotError", "ViewError", "loadBot"}
