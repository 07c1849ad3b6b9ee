"""Options, workspace access and output that several commands share."""

import shlex
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from beam_jobs.errors import ConfigurationError
from beam_jobs.execution.options import DEFAULT_WORKERS_PER_GPU, ExecutionOptions
from flows.settings import AUTO, rename_settings
from warehouse.storage.workspace import resolve_workspace_root

if TYPE_CHECKING:
    from flows.context import StepContext
    from warehouse.catalog.views import Views

type CommandFunction = Callable[..., None]

COUNT_TYPE = click.IntRange(min=0, max=10**9)
ROW_FORMATS = ("table", "csv", "jsonl")


def require_non_blank(_context: click.Context, _parameter: click.Parameter, value: str) -> str:
    if not value.strip():
        raise click.BadParameter("it must not be blank")
    return value


def _store_in_meta(context: click.Context, option: click.Parameter, value: object) -> None:
    if value is not None:
        context.meta[str(option.name)] = value


def _define_meta_option(*declarations: str, **attributes: Any) -> Callable[[CommandFunction], CommandFunction]:
    """Define an option whose value goes to `Context.meta`, and so neither to the command nor to `runs.settings`."""
    return click.option(*declarations, expose_value=False, callback=_store_in_meta, **attributes)


def define_format_option(formats: Sequence[str]) -> Callable[[CommandFunction], CommandFunction]:
    return click.option(
        "--format",
        "row_format",
        type=click.Choice(formats, case_sensitive=False),
        default=formats[0],
        show_default=True,
        help="The output format.",
    )


def define_output_option(**attributes: Any) -> Callable[[CommandFunction], CommandFunction]:
    path_type = click.Path(dir_okay=False, readable=False, allow_dash=True)
    return click.option("-o", "--out", "output", type=path_type, metavar="FILE", **attributes)


format_option = define_format_option(ROW_FORMATS)
workspace_option = _define_meta_option(
    "-w", "--workspace", metavar="DIR", help="The workspace.  [default: CONCEPTMILL_WORKSPACE, or ./workspace]"
)
device_option = click.option(
    "--device",
    default=AUTO,
    show_default=True,
    metavar="DEVICE",
    help="Where models run: auto, cpu, cuda or cuda:N. `auto` uses a GPU only where that is faster.",
)
_workers_option = _define_meta_option(
    "--workers",
    type=click.IntRange(min=1),
    metavar="N",
    envvar="CONCEPTMILL_WORKERS",
    help="The number of worker processes.  [default: one per core]",
)
_cluster_option = _define_meta_option(
    "--cluster",
    metavar="ADDRESS",
    envvar="CONCEPTMILL_CLUSTER",
    help="Run every job on the workers of this Dask scheduler. They must share the workspace's file system.",
)
_beam_option = _define_meta_option(
    "--beam-options",
    type=shlex.split,
    metavar="OPTIONS",
    envvar="CONCEPTMILL_BEAM_OPTIONS",
    help="Pipeline options for Beam, such as '--runner=FlinkRunner --flink_master=HOST'.",
)
_workers_per_gpu_option = _define_meta_option(
    "--workers-per-gpu",
    type=click.IntRange(min=1),
    metavar="N",
    help=f"The maximum number of workers that share a GPU.  [default: {DEFAULT_WORKERS_PER_GPU}]",
)


def add_worker_options(command: CommandFunction) -> CommandFunction:
    return _workers_option(_cluster_option(_beam_option(command)))


def add_gpu_options(command: CommandFunction) -> CommandFunction:
    return device_option(_workers_per_gpu_option(command))


def create_settings[Settings](settings_class: type[Settings], values: Mapping[str, Any]) -> Settings:
    """Build `settings_class` from parameter `values`. A validation error names the current command's options."""
    try:
        return settings_class(**values)
    except ConfigurationError as error:
        context = click.get_current_context()
        names = {
            str(parameter.name): parameter.opts[0]
            if isinstance(parameter, click.Option)
            else parameter.human_readable_name.strip("[].")
            for parameter in context.command.params
        }
        raise click.UsageError(rename_settings(str(error), names)) from None


def get_workspace_root(configured_root: str | None = None) -> Path:
    """Return the workspace of the current command. `--workspace` takes precedence over `configured_root`."""
    return resolve_workspace_root(click.get_current_context().meta.get("workspace", configured_root))


def get_execution_options(defaults: ExecutionOptions | None = None) -> ExecutionOptions:
    """Return the worker options of the current command, with `defaults` for those that it does not specify."""
    context, defaults = click.get_current_context(), defaults or ExecutionOptions()
    return ExecutionOptions(
        worker_count=context.meta.get("workers", defaults.worker_count),
        cluster=context.meta.get("cluster") or defaults.cluster,
        beam_options=tuple(context.meta.get("beam_options") or defaults.beam_options),
        device=defaults.device,
        workers_per_gpu=context.meta.get("workers_per_gpu", defaults.workers_per_gpu),
    ).with_device(context.params.get("device"), context.params.get("work_pool"))


def require_workspace() -> None:
    from warehouse import transaction

    transaction.require_workspace(get_workspace_root())


def open_command_context(*, create: bool = False) -> AbstractContextManager[StepContext]:
    """Open a step context for the current command. Without `create`, the workspace must exist."""
    from flows.context import open_step_context

    if not create:
        require_workspace()
    context = click.get_current_context()
    return open_step_context(get_workspace_root(), str(context.info_name), context.params, get_execution_options())


def open_published_views(*corpus_names: str | None) -> Views:
    """Return the views of the last commit, without waiting for a writer.

    Their connections cover only `corpus_names`, or all corpora if none is given. None is skipped.
    """
    from warehouse.catalog.connections import load_published_views
    from warehouse.transaction import republish_if_moved

    views = load_published_views(get_workspace_root(), [name for name in corpus_names if name is not None] or None)
    republish_if_moved(views)
    return views


def print_rows(rows: Sequence[Mapping[str, Any]], row_format: str) -> None:
    from warehouse.output.row_formats import write_rows

    write_rows(list(rows[0]), [list(row.values()) for row in rows], row_format, sys.stdout)
