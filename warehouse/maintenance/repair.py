"""Removal of corrupt parts from a workspace, so that later runs recreate them."""

from collections.abc import Collection, Iterator
from pathlib import Path

from warehouse.errors import WorkspaceError
from warehouse.storage.corpus import Corpus, get_mention_part_key
from warehouse.storage.files import remove_path
from warehouse.storage.part_store import quarantine_path
from warehouse.storage.part_types import PartType
from warehouse.storage.references import PartReference, Recovery, iter_references
from warehouse.transaction import Transaction

type _Parts = Collection[tuple[str, str]]
"""Pairs of a part type and a key."""


def remove_corrupt_parts(transaction: Transaction, paths: Collection[Path]) -> list[str]:
    """Remove all references to the parts `paths`, and quarantine them. Return messages on how to recreate them."""
    manifest, root = transaction.manifest, transaction.parts.root
    corrupt_parts = {(path.parent.name, path.stem) for path in paths}
    messages = [
        message for name, corpus in manifest.corpora.items() for message in _repair_corpus(name, corpus, corrupt_parts)
    ]
    for reference in iter_references(manifest):
        _remove_keys(reference, corrupt_parts)
    for name, key in manifest.model_keys.items():
        if (PartType.MODELS, key) in corrupt_parts:
            manifest.drop_model(name)
            remove_path(root / "models" / name)
            messages.append(f"The model {name} was removed. Rerun the command that created it.")
    transaction.checksums.remove_parts(paths)
    for path in filter(Path.exists, paths):
        messages.append(f"Moved {path.name} to {quarantine_path(root, path)}, where it stays until you delete it.")
    return messages


def _repair_corpus(name: str, corpus: Corpus, corrupt_parts: _Parts) -> Iterator[str]:
    """Update the state of `corpus` that depends indirectly on `corrupt_parts`, and yield messages."""
    requires_reload = False
    for reference in iter_references(corpus):
        for key in reference.list_keys():
            if (reference.part_type, key) not in corrupt_parts:
                continue
            if reference.recovery is Recovery.IMPOSSIBLE:
                raise WorkspaceError(
                    f"The part {reference.part_type}/{key} identifies the current documents of {name!r}, and cannot "
                    "be recreated. Restore it from a backup, or remove the corpus with `conceptmill drop`."
                )
            requires_reload |= reference.recovery is Recovery.RELOAD
    if requires_reload:
        corpus.record_load(None)
        yield f"{name}: data read from the input was lost. Run `annotate` or `ingest` on all of its input again."
    if (PartType.DECISIONS, corpus.review.decisions_part) in corrupt_parts:
        yield f"{name}: the review decisions were lost. Run `review` on the reviewed tables again."
    if any((PartType.LISTINGS, key) in corrupt_parts for key in (corpus.files_part, corpus.locations_part)):
        # Both record moved files. Without either, the next load must detect the moves again.
        corpus.files_part = corpus.locations_part = None
    if (PartType.LISTINGS, corpus.unverified_part) in corrupt_parts:
        # The next load then marks all rendered documents as unverified again.
        corpus.readers_version = 0

    for annotation_key, annotation in corpus.annotations.items():
        valid_parts = [
            part
            for part in annotation.document_parts
            if (PartType.MENTIONS, get_mention_part_key(part, annotation_key)) not in corrupt_parts
        ]
        if valid_parts != annotation.document_parts and annotation_key == corpus.current_annotation_key:
            yield f"{name}: some mentions were lost. Run `annotate --corpus {name}`."
        annotation.document_parts = valid_parts

    corpus.training.labellings = {
        labeller: labelling
        for labeller, labelling in corpus.training.labellings.items()
        if (PartType.MODELS, labelling.model_key) not in corrupt_parts
    }


def _remove_keys(reference: PartReference, parts: _Parts) -> None:
    reference.update_keys(lambda keys: [key for key in keys if (reference.part_type, key) not in parts])
