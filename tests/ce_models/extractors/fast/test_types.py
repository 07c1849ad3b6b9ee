"""The training labels for whole terms and types, and the choice of a type at inference."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

from ce_models.extractors.fast.candidates import Candidates
from ce_models.extractors.fast.heads import Predictions
from ce_models.extractors.fast.link_statistics import sum_tables
from ce_models.extractors.fast.pages import TokenizedPage, TrainingPage, to_token_spans
from ce_models.extractors.fast.text_labels import find_whole_terms
from ce_models.extractors.fast.type_decoding import decode_types
from ce_models.extractors.fast.type_labels import UNTYPED, count_type_votes, find_span_types
from ce_models.languages.english.title_types import infer_title_type
from ce_models.span_types import BUILTIN_TYPES
from ce_models.text.tokenizer import BOUNDARY, tokenize
from tests.ce_models.training_data import create_tagging


def get_surfaces(text, tokens, spans):
    return tokens.to_spans(*spans, np.ones(len(spans.first))).get_surfaces([text])


def test_whole_terms_lose_qualifiers_and_skip_names_of_people():
    text = "Cheap solar panels beat the Ohm meter and an API server ."
    tagging = create_tagging(text, ["JJ", "JJ", "NNS", "VBD", "DT", "NNP", "NN", "CC", "DT", "NNP", "NN", "."])
    tagging = replace(tagging, entity_starts=[5, 9], entity_ends=[6, 10], entity_labels=["PERSON", "ORG"])
    tokens = tokenize([text])
    assert get_surfaces(text, tokens, find_whole_terms(tokens, tagging)) == ["solar panels", "API server"]


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Dune (1984 film)", "work"),
        ("Doom (video game)", "work"),
        ("Ann Lee (singer)", "person"),
        ("Battle of Jena", "event"),
        ("University of Lake Charles", "organization"),
        ("Wales national rugby team", "organization"),
        ("Lake Erie", "location"),
        ("Paris, Texas", "location"),
        ("HMS Tern (1927)", "product"),
        ("Sammy Davis, Jr.", None),
        ("Marie Curie", None),
        ("", None),
    ],
)
def test_title_type(title, expected):
    assert infer_title_type(title) == expected


def test_votes_correct_a_wrong_label_and_type_untagged_links_and_surnames():
    text = "Ida Voss met Voss near a weir"

    def create_page(label):
        tagging = create_tagging(text, ["NNP", "NNP", "VBD", "NNP", "IN", "DT", "NN"])
        tagging = replace(tagging, entity_starts=[0, 3], entity_ends=[2, 4], entity_labels=[label, "GPE"])
        return TrainingPage(text, [(0, 8), (25, 29)], ["Ida Voss", "Weir"], tagging if label else None)

    tokenized = TokenizedPage.from_text(text, create_page(None).links)
    votes = sum_tables([count_type_votes(create_page(label), tokenized) for label in ("PERSON", "PERSON", "ORG")])

    def find_types(page):
        types = find_span_types(page, tokenized, votes, tokenized.match_candidates(tokenized.links))
        surfaces = get_surfaces(text, tokenized.tokens, tokenized.candidates)
        return {
            surface: BUILTIN_TYPES[index] for surface, index in zip(surfaces, types, strict=True) if index != UNTYPED
        }

    assert find_types(create_page("ORG")) == {"Ida Voss": "person", "Voss": "person", "weir": "term"}
    assert find_types(create_page(None)) == {"Ida Voss": "person", "weir": "term"}


def test_mentions_of_a_name_vote_within_their_text_only():
    types, texts = ["person", "location"], ["Ida Voss", "Voss"]
    tokens = tokenize(["Ida Voss, Voss"])
    mentions = to_token_spans(tokens, [(0, 8), (10, 14)])
    logits = np.array([[4, 0], [0, 1]], dtype=np.float32)
    assert decode_types(Predictions(tokens, mentions, None, None, types, logits)).tolist() == [0, 0]

    tokens = tokenize(texts)
    boundaries = np.flatnonzero(tokens.shapes == BOUNDARY)
    mentions = Candidates(boundaries[:-1] + 1, boundaries[1:] - 1)
    assert decode_types(Predictions(tokens, mentions, None, None, types, logits)).tolist() == [0, 1]


@pytest.mark.parametrize("is_typed", [True, False])
def test_fine_tuning_learns_the_types_of_the_labels(cli, tmp_path, is_typed):
    types = {"gear pump": "PART", "relief valve": "PART", "diesel": "FLUID", "steam": "FLUID"}
    rows = []
    for index in range(40):
        text = f"Crew {index} checked the {list(types)[index % 4]} and the {list(types)[index // 10]} again."
        matches = re.finditer("|".join(types), text)
        rows.append({"text": text, "spans": [[*match.span(), *[types[match[0]]] * is_typed] for match in matches]})
    (tmp_path / "labels.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    options = ["--data", tmp_path / "labels.jsonl", "--set", "steps=60", "learning_rate=0.005"]
    cli("train", "fast", "--name", "parts", *options)
    mentions = cli.get_rows("extract", "Crew 9 checked the steam and the gear pump again.", "--model", "parts")
    expected = [("steam", "FLUID" if is_typed else None), ("gear pump", "PART" if is_typed else None)]
    assert [(mention["surface"], mention["type"]) for mention in mentions] == expected
