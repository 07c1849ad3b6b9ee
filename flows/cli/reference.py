"""Generate the command reference: `python -m flows.cli.reference > docs/commands.md`."""

import inspect
import re
import sys
import textwrap
from collections.abc import Iterator

import click

from flows.cli import conceptmill

_LINE_WIDTH = 120
_INTRODUCTION = """# Commands

`conceptmill COMMAND --help` prints the same text. This page is generated from the code by
`python -m flows.cli.reference > docs/commands.md`.
"""


def render_reference() -> str:
    """Return the Markdown page for all commands that are not hidden."""
    root_context = click.Context(conceptmill, info_name="conceptmill")
    commands = {name: command for name, command in sorted(conceptmill.commands.items()) if not command.hidden}
    lines = [_INTRODUCTION, "| command | purpose |", "|---|---|"]
    lines += [f"| [`{name}`](#{name}) | {command.get_short_help_str(200)} |" for name, command in commands.items()]
    for name, command in commands.items():
        lines += _iter_command_lines(click.Context(command, root_context, info_name=name))
    return "\n".join(lines) + "\n"


def _iter_command_lines(context: click.Context) -> Iterator[str]:
    command = context.command
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
    yield f"\n## {context.info_name}\n\n```\n{usage}\n```\n"
    for paragraph in inspect.cleandoc(command.help or "").split("\n\n"):
        # click does not rewrap a paragraph that starts with a backspace character.
        if paragraph.startswith("\b"):
            yield f"```{paragraph.removeprefix('\b')}\n```\n"
        else:
            yield textwrap.fill(paragraph, _LINE_WIDTH, break_on_hyphens=False) + "\n"
    yield "| option | description |\n|---|---|"
    for option in command.params:
        if isinstance(option, click.Option) and (record := option.get_help_record(context)):
            signature, description = (re.sub(r"\s+", " ", text).replace("|", r"\|") for text in record)
            variable = f" [environment variable: {option.envvar}]" if option.envvar else ""
            yield f"| `{signature}` | {description}{variable} |"


if __name__ == "__main__":
    sys.stdout.write(render_reference())
