"""The arguments and options that several subcommands share."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from kachuful_env import Rules, load_rules
from kachuful_env.support import parse_yaml

BOT_HELP = (
    "random, heuristic, montecarlo[:N], easy, medium, champion, reference, master[:N], "
    "search:BOT[:N], an .onnx file, a run's folder, FILE.py:CLASS, or cmd:COMMAND; "
    "BOT:points hides the standings."
)

BotArgument = Annotated[str, typer.Argument(help=BOT_HELP, show_default=False)]
Deals = Annotated[int, typer.Option(help="Matches to deal; each is played from every seat.")]
By = Annotated[
    str, typer.Option(metavar="margin|win", help="Judge by points, or by the share of wins.")
]
Seed = Annotated[int, typer.Option(help="Decides the deals.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on stdout.")]
Timeout = Annotated[float, typer.Option(help="Seconds that a cmd: bot may take over a reply.")]
Overrides = Annotated[
    list[str] | None,
    typer.Argument(metavar="[SECTION.KEY=VALUE]...", help="Changes to the config."),
]


def _option(name: str, kind: Any, *flags: str, text: str) -> inspect.Parameter:
    metavar = None if flags else "VALUE"
    option = typer.Option(*flags, help=text, metavar=metavar, rich_help_panel="Rules")
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind, option]
    )


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _rule_option(name: str) -> inspect.Parameter:
    field = Rules.model_fields[name]
    text = field.description or ""
    if field.annotation is bool:
        return _option(name, bool | None, f"{_flag(name)}/{_flag('no_' + name)}", text=text)
    if bounds := Rules.bounds().get(name):
        text += " From {:,} to {:,}.".format(*bounds)
    return _option(name, str | None, text=text)


def with_rule_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command `--rules` and a flag for each field, and pass it the result as `rules`.

    If its parameter is named `rule_sets` instead, `--rules` may be repeated and it gets a list.
    """
    parameters = dict(inspect.signature(command).parameters)
    several = parameters.pop("rule_sets", None) is not None
    parameters.pop("rules", None)
    text = "A preset or a rules file, which the flags below override."
    if several:
        text += " May be repeated."
    options = [
        _option("rules", list[str] | None, text=text),
        *map(_rule_option, Rules.model_fields),
    ]

    @functools.wraps(command)
    def with_rules(**arguments: Any) -> None:
        sources = arguments.pop("rules") or [None]
        if len(sources) > 1 and not several:
            raise typer.BadParameter("give it only once", param_hint="--rules")
        flags = {name: arguments.pop(name) for name in Rules.model_fields}
        fields = {
            name: parse_yaml(value, _flag(name)) if isinstance(value, str) else value
            for name, value in flags.items()
            if value is not None
        }
        loaded = [load_rules(source, **fields) for source in sources]
        if several:
            command(**arguments, rule_sets=loaded)
        else:
            command(**arguments, rules=loaded[0])

    signature = inspect.Signature([*parameters.values(), *options])
    with_rules.__signature__ = signature  # type: ignore[attr-defined]
    with_rules.__annotations__ = {p.name: p.annotation for p in signature.parameters.values()}
    return with_rules
