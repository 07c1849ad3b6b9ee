"""Commands that maintain a workspace."""

import click

from flows.cli import options
from flows.cli.options import require_non_blank, workspace_option


@click.command()
@workspace_option
def gc() -> None:
    """Free the space that the warehouse no longer needs.

    Deletes dropped corpora, replaced documents, earlier annotations, downloads and temporary files.
    """
    from flows.steps.gc import collect_garbage

    options.require_workspace()
    result = collect_garbage(options.get_workspace_root())
    click.echo(f"Freed {result.freed_bytes / 1e6:,.1f} MB.")
    for catalog_directory in result.retained_catalogs:
        click.echo(f"Kept {catalog_directory} and its parts: it is open or was modified.")


@click.command()
@workspace_option
def repair() -> None:
    """Restore a lost manifest, and quarantine corrupt parts.

    Prints the commands that recreate the parts.
    """
    from flows.context import log_lock_wait, open_step_context
    from warehouse.maintenance.repair import remove_corrupt_parts
    from warehouse.storage.recovery import restore_manifest, was_published
    from warehouse.transaction import lock_workspace

    root = options.get_workspace_root()
    if was_published(root):
        with lock_workspace(root, on_wait=log_lock_wait):
            for message in restore_manifest(root):
                click.echo(message)
    options.require_workspace()
    with open_step_context(root, "repair", {}, allow_corruption=True) as context:
        corrupt_parts = context.transaction.checksums.find_corrupt_parts(context.transaction.manifest.list_parts())
        recovery_hints = remove_corrupt_parts(context.transaction, corrupt_parts)
    click.echo("\n".join([f"Corrupt parts: {len(corrupt_parts):,}.", *recovery_hints]))


@click.command()
@click.argument("corpus")
@workspace_option
def drop(corpus: str) -> None:
    """Remove a corpus, with its mentions and concepts.

    Models and evaluations are kept. The next run or `gc` frees the disk space.
    """
    from flows.context import open_step_context
    from warehouse.storage.checksums import describe_corruption

    options.require_workspace()
    # Checksums are verified after the drop, so that a corpus that cannot be repaired can be removed.
    with open_step_context(options.get_workspace_root(), "drop", {"corpus": corpus}, allow_corruption=True) as context:
        context.transaction.manifest.drop_corpus(corpus)
        if corrupt_parts := context.transaction.checksums.find_corrupt_parts(context.transaction.manifest.list_parts()):
            raise click.ClickException(describe_corruption(corrupt_parts))
    click.echo(f"Dropped the corpus {corpus!r}. The next run or `conceptmill gc` frees its disk space.")


@click.command()
@click.argument("corpus")
@click.argument("new_name", callback=require_non_blank)
@workspace_option
def rename(corpus: str, new_name: str) -> None:
    """Rename a corpus. Models keep their names."""
    with options.open_command_context() as context:
        context.transaction.manifest.rename_corpus(corpus, new_name)
    click.echo(f"Renamed the corpus {corpus!r} to {new_name!r}.")


COMMANDS = (gc, repair, drop, rename)
