"""Compare the bundled model's scores in 8 bits and in float32."""

import argparse
from pathlib import Path

import ce_models
from benchmarks import gold
from benchmarks.commands import print_table
from ce_models.documents import LabelledDocument, Offsets


def find_offsets(precision: str, dataset: list[LabelledDocument]) -> list[list[Offsets]]:
    spans = ce_models.load(f"default:precision={precision}").find_spans(gold.get_documents(dataset))
    return spans.group_offsets_by_document(len(dataset))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path, help="the directory of labelled data sets")
    gold_directory = parser.parse_args().gold
    datasets = {
        "CoNLL-2003 testb": ("sparse", gold.load_conll(gold_directory, "testb")),
        "ACTER htfl": ("exact", gold.load_acter(gold_directory, "htfl")),
        "SemEval-2017": ("exact", gold.load_semeval(gold_directory)),
    }
    rows = []
    for name, (protocol, dataset) in datasets.items():
        offsets = {precision: find_offsets(precision, dataset) for precision in ("float32", "int8")}
        scores = {
            f"{key}_f1": f"{gold.count_matches(protocol, spans, dataset).f1:.4f}" for key, spans in offsets.items()
        }
        shared_count = sum(len(set(left) & set(right)) for left, right in zip(*offsets.values(), strict=True))
        shared_fraction = shared_count / sum(map(len, offsets["float32"]))
        rows.append({"data": name, "protocol": protocol, **scores, "mentions_kept": shared_fraction})
    print_table("The bundled model by precision", rows)


if __name__ == "__main__":
    main()
