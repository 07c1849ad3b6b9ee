"""Extract the mentions of a JSON Lines file through the Python, spaCy or Beam interface, for `every_command`."""

import argparse
import json
from pathlib import Path


def extract_with_python(texts: list[str]) -> None:
    import ce_models

    ce_models.load().extract(texts)


def extract_with_spacy(texts: list[str]) -> None:
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("conceptmill")
    for _ in nlp.pipe(texts):
        pass


def extract_with_beam(texts: list[str]) -> None:
    import apache_beam as beam

    from beam_jobs.transforms import ExtractConcepts

    with beam.Pipeline("FnApiRunner") as pipeline:
        _ = pipeline | beam.Create(enumerate(texts)) | ExtractConcepts() | beam.combiners.Count.Globally()


INTERFACES = {"Python": extract_with_python, "spaCy": extract_with_spacy, "Beam": extract_with_beam}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("interface", choices=INTERFACES)
    parser.add_argument("path", type=Path, help="JSON Lines with the field `text`")
    arguments = parser.parse_args()
    with arguments.path.open(encoding="utf-8") as file:
        INTERFACES[arguments.interface]([json.loads(line)["text"] for line in file])


if __name__ == "__main__":
    main()
