"""The options and the command class that the commands on a wiki corpus share."""

from typing import Any

import click

from ce_models.registry import LABELLERS, PRESETS
from flows.cli import options
from flows.cli.options import CommandFunction
from flows.settings import DEFAULT_LABELLER, DEFAULT_WIKI_CORPUS

dumps_argument = click.argument("dumps", metavar="DUMP...", nargs=-1, required=True)
_corpus_option = click.option(
    "--corpus", metavar="NAME", default=DEFAULT_WIKI_CORPUS, show_default=True, help="The name of the wiki corpus."
)
limit_option = click.option("--limit", type=int, metavar="N", help="Read only the first N pages.")
reference_option = click.option(
    "--reference",
    "references",
    metavar="FILE...",
    multiple=True,
    help="Google Books files or `ngram TAB count` tables to use in addition to the wiki's counts. "
    "The corpus stores them, and `none` clears them.",
)
text_option = click.option(
    "--text",
    metavar="PATH...",
    multiple=True,
    help="For fast: unlabelled text to train on in addition to the wiki, in any format that `annotate` reads.",
)
labels_option = click.option(
    "--labels",
    metavar="PATH...",
    multiple=True,
    help="For fast: files with labelled names or terms to train on in addition to the wiki.",
)
anchors_option = click.option(
    "--anchors",
    metavar="FILE...",
    multiple=True,
    help="Tables with the columns anchor, title and count, to use in addition to the wiki's links.",
)
max_entities_option = click.option(
    "--max-entities",
    type=int,
    metavar="N",
    help="Limit the linker's size by storing only the N most linked entities in full.  [default: all]",
)
work_pool_option = click.option("--work-pool", metavar="NAME", help="Train on a worker of this Prefect work pool.")
preset_option = click.option(
    "--preset",
    type=click.Choice(PRESETS),
    default="cpu",
    show_default=True,
    help="The network size and training schedule. `paper` needs a GPU.",
)
overrides_option = click.option(
    "--set",
    "changes",
    metavar="NAME=VALUE...",
    multiple=True,
    help="Override settings of the preset, as in layers=3 steps=100000.",
)
labeller_option = click.option(
    "--labeller",
    type=click.Choice(LABELLERS),
    default=DEFAULT_LABELLER,
    show_default=True,
    help="The source of the weak labels.",
)
spotlight_option = click.option("--spotlight-url", metavar="URL", help="The URL of your DBpedia Spotlight server.")


def define_minutes_option(default_description: str) -> Any:
    help_text = f"The time budget in minutes.  [default: {default_description}]"
    return click.option("--max-minutes", type=float, metavar="M", help=help_text)


class _VariadicOptionCommand(click.Command):
    """Lets a repeatable option take several values, as in `--data a b` or a shell's expansion of `--data *.jsonl`."""

    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        repeatable_flags = {flag for parameter in self.params if parameter.multiple for flag in parameter.opts}
        expanded: list[str] = []
        for argument in arguments:
            if len(expanded) > 1 and expanded[-2] in repeatable_flags and not argument.startswith("-"):
                expanded.append(expanded[-2])
            expanded.append(argument)
        try:
            return super().parse_args(context, expanded)
        except click.MissingParameter:
            # The values after the option's first one were the command's positional arguments.
            return super().parse_args(context, arguments)


def define_wiki_command(function: CommandFunction) -> click.Command:
    function = _corpus_option(options.add_worker_options(options.workspace_option(function)))
    return click.command(cls=_VariadicOptionCommand)(function)
