from pathlib import Path

import click

from flows.cli import conceptmill
from flows.cli.reference import render_reference

REFERENCE_PATH = Path(__file__).parents[3] / "docs" / "commands.md"


def test_command_reference_is_current():
    advice = "Run: python -m flows.cli.reference > docs/commands.md"
    assert REFERENCE_PATH.read_text(encoding="utf-8") == render_reference(), advice


def test_every_option_has_help_text():
    undocumented_options = [
        (name, option.opts)
        for name, command in conceptmill.commands.items()
        for option in command.params
        if isinstance(option, click.Option) and not (option.help or "").partition("[default")[0].strip()
    ]
    assert undocumented_options == []
