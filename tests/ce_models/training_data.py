"""Synthetic training directories for every trainable architecture. Creating them requires no spaCy."""

import random
import re
import string
from dataclasses import replace
from functools import partial

import torch

from ce_models.documents import Document, LabelledDocument, Tagging
from ce_models.extractors.fast.pages import TrainingPage
from ce_models.loading.metadata import BUNDLED_DIRECTORY
from ce_models.registry import DataSource, get_training_spec
from ce_models.span_types import BUILTIN_TYPES
from ce_models.training.dataset import CONFIG_FILE, INITIAL_MODEL, TRAINING, VALIDATION, TrainerConfig
from ce_models.training.preparation import PreparationRequest

TERMS = ["gear pump", "boiler", "relief valve", "steam turbine", "weir"]

_RANKER = {"hidden": "16", "scorer_hidden": "16", "layers": "1", "dropout": "0", "batch_tokens": "64", "steps": "60"}
VARIANTS = {
    "fast": ("fast", {"steps": "10"}),
    "pointer-generator": (
        "pointer-generator",
        {"hidden": "32", "embedding": "16", "layers": "1", "steps": "60", "batch_size": "8", "learning_rate": "0.02"},
    ),
    "span-ranker": ("span-ranker", _RANKER | {"tags": "yes", "character_filters": "8", "learning_rate": "0.02"}),
    "encoder": ("span-ranker", _RANKER | {"learning_rate": "0.02", "encoder_learning_rate": "0.003"}),
}
"""The architecture and the overrides of each tiny network."""


def create_tagging(text, tags):
    """Return a tagging of one sentence, with a token for each run of non-whitespace characters."""
    starts, ends = zip(*(word.span() for word in re.finditer(r"\S+", text)), strict=True)
    return Tagging(starts, ends, tags, [0])


def create_document(term):
    text = f"We saw the {term} today ."
    tagging = create_tagging(text, ["PRP", "VBD", "DT", *["NN"] * len(term.split()), "RB", "."])
    return LabelledDocument(term, Document(text, tagging), [(11, 11 + len(term))])


def create_page(terms):
    """Return a page with one paragraph for each of `terms`, in which the term is a link."""
    text, links, tags = "", [], []
    for term in terms:
        text += "Engineers inspected old "
        links.append((len(text), len(text) + len(term)))
        text += f"{term} parts today .\n\n"
        tags += ["NNS", "VBD", "JJ", *["NN"] * len(term.split()), "NNS", "RB", "."]
    return TrainingPage(text, links, terms, create_tagging(text, tags), weak_labels=links)


def write_files(_job_name, writers):
    for path, write in writers.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write(path)


def write_encoder(directory):
    from transformers import BertConfig, BertModel, BertTokenizer

    subwords = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.ascii_letters, *" ".join(TERMS).split()]
    subwords += [f"##{letter}" for letter in string.ascii_letters]
    vocabulary = {subword: index for index, subword in enumerate(subwords)}
    BertTokenizer(vocabulary, do_lower_case=False).save_pretrained(directory)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(subwords), max_position_embeddings=128, **sizes)).save_pretrained(directory)
    return str(directory)


def prepare_labelled_directory(variant, directory, **extra_overrides):
    architecture, overrides = VARIANTS[variant]
    request = PreparationRequest(
        overrides={"validations": "1", "max_gradient_norm": "1"} | overrides | extra_overrides,
        encoder=write_encoder(directory / "bert") if variant == "encoder" else None,
    )
    preparation = get_training_spec(architecture).import_preparation(DataSource.LABELS)
    config = preparation.create_config(request)
    config = replace(config, settings=config.settings | {"whole_compounds": False})
    if architecture == "fast":
        (directory / INITIAL_MODEL).symlink_to(BUNDLED_DIRECTORY)
    terms_by_split = {TRAINING: random.Random(0).choices(TERMS, k=40), VALIDATION: TERMS}
    splits = {split: [partial(list, list(map(create_document, terms)))] for split, terms in terms_by_split.items()}
    preparation.prepare_dataset(request, config, splits, directory, write_files)
    config.save(directory / CONFIG_FILE)
    return directory


def prepare_wiki_directory(directory):
    rng = random.Random(1)
    pages = [create_page(rng.choices(TERMS, k=rng.randint(1, 30))) for _ in range(24)]
    splits = {TRAINING: [pages[:10].copy, pages[10:20].copy], VALIDATION: [pages[20:].copy]}
    request, preparation = PreparationRequest(), get_training_spec("fast").import_preparation(DataSource.WIKI_PAGES)
    config = replace(
        preparation.create_config(request),
        schedule=TrainerConfig(epochs=12, batch_tokens=256),
        settings={"shape": {"types": BUILTIN_TYPES, "width": 32, "embedding_width": 16, "depth": 2, "span_width": 16}},
    )
    preparation.prepare_dataset(request, config, splits, directory, write_files)
    config.save(directory / CONFIG_FILE)
    return directory
