"""The derived columns of a mention part, against a plain implementation."""

import random
from hashlib import md5

import pyarrow as pa

from beam_jobs.jobs.search_columns import add_search_columns, get_input_schema


def create_document(generator, version):
    candidates = generator.sample(["pump", "Pump", "café", "heat exchanger"], generator.randrange(4))
    keys = generator.choices([*candidates, "valve"], k=generator.randrange(8))
    return [
        {
            "version": version,
            "key": key,
            "repaired_surface": generator.choice([key, key.upper(), f"{key}\n  unit"]),
            "salience": generator.choice([0.125, 0.25]) * (key in candidates),
            "is_first_in_document": key not in keys[:index],
        }
        for index, key in enumerate(keys)
    ]


def iter_expected_rows(mentions):
    keys = list(dict.fromkeys(mention["key"] for mention in mentions if mention["salience"]))
    groups = {key: [mention for mention in mentions if mention["key"] == key] for key in [*keys, "valve"]}
    texts = [max(groups[key], key=lambda row: row["salience"])["repaired_surface"].replace("\n  ", " ") for key in keys]
    entries = [text if text == key else f"{text}\x1f{key}" for text, key in zip(texts, keys, strict=True)]
    for index, mention in enumerate(mentions):
        key = mention["key"]
        yield {
            "key_hash": int(md5(key.encode()).hexdigest()[:15], 16),
            "key_salience": sum(row["salience"] for row in groups[key]) * mention["is_first_in_document"],
            "keyphrase_index": keys.index(key) + 1 if key in keys else 0,
            "keyphrases": None if index else "\x1e".join(entries),
        }


def test_columns_equal_a_plain_implementation():
    generator = random.Random(0)
    documents = [create_document(generator, generator.getrandbits(64) - 2**63) for _ in range(100)]
    table = pa.Table.from_pylist([mention for mentions in documents for mention in mentions], get_input_schema())
    expected = [row for mentions in documents for row in iter_expected_rows(mentions)]
    assert add_search_columns(table).select(list(expected[0])).to_pylist() == expected
