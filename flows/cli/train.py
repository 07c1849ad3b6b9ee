"""The commands that create a model: `train` and `link`."""

from typing import Any

import click

from ce_models.registry import TRAINABLE_ARCHITECTURES, get_training_spec
from flows.cli import options
from flows.cli.options import create_settings, format_option, open_command_context
from flows.cli.wiki_options import (
    anchors_option,
    define_minutes_option,
    define_wiki_command,
    labeller_option,
    labels_option,
    max_entities_option,
    overrides_option,
    preset_option,
    text_option,
    work_pool_option,
)
from flows.settings import LinkSettings, TrainSettings

_LINKER_COLUMNS = ("pages", "links", "entities", "names", "tail_names")
_DEFAULT_TRAINING_MINUTES = ", ".join(
    f"{get_training_spec(name).default_max_minutes:g} for {name}" for name in TRAINABLE_ARCHITECTURES
)


@define_wiki_command
@click.argument("architecture", type=click.Choice(TRAINABLE_ARCHITECTURES))
@click.option("--name", required=True, metavar="NAME", help="The model's name in the workspace.")
@click.option("--data", metavar="PATH...", multiple=True, help="Labelled files to use instead of the wiki's labels.")
@click.option(
    "--dev", metavar="PATH...", multiple=True, help="Labelled development files.  [default: a tenth of --data]"
)
@text_option
@labels_option
@anchors_option
@click.option(
    "--init", metavar="MODEL", help="Start from this model.  [default: for fast with labels, the bundled model]"
)
@click.option("--teacher", metavar="MODEL", help="Train on this model's mentions in the text of --data or --corpus.")
@click.option("--encoder", metavar="NAME", help="For span-ranker: a Hugging Face encoder, by name or directory.")
@click.option("--vectors", metavar="FILE", help="For span-ranker: word vectors in GloVe's or word2vec's text format.")
@labeller_option
@preset_option
@overrides_option
@define_minutes_option(f"{_DEFAULT_TRAINING_MINUTES}; unlimited for `paper`")
@options.add_gpu_options
@work_pool_option
@format_option
def train(row_format: str, **values: Any) -> None:
    """Train a model on a wiki, on your labels, or on a teacher's mentions.

    Prints the model's scores on the development data.
    """
    from flows.steps.train import train_model

    settings = create_settings(TrainSettings, values)
    with open_command_context(create=bool(settings.data)) as context:
        if settings.work_pool:
            from flows.orchestration.client import check_work_pool

            check_work_pool(settings.work_pool)
            from flows.orchestration.work_pool import train_in_work_pool

            context.train_in_work_pool = train_in_work_pool
        scores = train_model(context, settings)
    options.print_rows([{"model": settings.name, **scores}], row_format)
    _print_model_path(settings.name)


@define_wiki_command
@click.argument("model", default="default")
@click.option("--name", required=True, metavar="NAME", help="The new model's name in the workspace.")
@anchors_option
@max_entities_option
@format_option
def link(model: str, name: str, row_format: str, **values: Any) -> None:
    """Learn an entity linker from a wiki, and add it to a copy of MODEL.

    MODEL is the bundled model by default. Prints the size of the linker's tables.
    """
    from flows.steps.link import link_model

    settings = create_settings(LinkSettings, values)
    with open_command_context() as context:
        origin = link_model(context, settings, model, name)
    options.print_rows([{"model": name, **{column: origin[column] for column in _LINKER_COLUMNS}}], row_format)
    _print_model_path(name)


def _print_model_path(name: str) -> None:
    click.echo(f"The model {name} is in {options.get_workspace_root() / 'models' / name}", err=True)


COMMANDS = (train, link)
