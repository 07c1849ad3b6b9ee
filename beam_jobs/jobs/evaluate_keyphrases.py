"""Extract the keyphrases of a shard of texts, and store them as JSON."""

from pathlib import Path

import orjson

from beam_jobs.execution.model_cache import StoredModel, get_cached_model


def write_keyphrases(model: StoredModel, nested: bool, input_path: Path, output_path: Path) -> None:
    """Read a JSON array of texts from `input_path`, and write an array with the ranked keyphrases of each."""
    texts = orjson.loads(input_path.read_bytes())
    rankings = get_cached_model(model).extract_keyphrases(texts, top=None, nested=nested)
    output_path.write_bytes(orjson.dumps([[phrase.keyphrase for phrase in ranking] for ranking in rankings]))
