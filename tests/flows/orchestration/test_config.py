import re
from datetime import timedelta

import pytest

from flows.orchestration.config import read_config

CORPUS = '[corpora.a]\npaths = "in"\n'


def test_example_is_valid_with_and_without_its_optional_lines(cli, tmp_path):
    example, path = cli("serve", "--example").stdout, tmp_path / "conceptmill.toml"
    for text in (example, re.sub(r"(?m)^# (?=\w+ = |\[)", "", example)):
        path.write_text(text)
        cli("serve", path, "--check")
    config = read_config(path)
    assert config.corpora["papers"].paths[0] == str(tmp_path / "exports")
    assert config.corpora["papers"].interval == timedelta(hours=6)
    settings = config.corpora["papers"].create_settings("papers")
    assert (settings.id_scope, settings.encoding, settings.force_prune) == ("file", "cp1251", True)
    assert config.models["wikipedia"].dumps[0].startswith("https://")


def test_read_config_accepts_bom_crlf_and_option_style_keys(tmp_path):
    path = tmp_path / "conceptmill.toml"
    path.write_text(CORPUS + 'Text-Column = "body"\ninterval = "2 Days"\n', encoding="utf-8-sig", newline="\r\n")
    corpus = read_config(path).corpora["a"]
    assert (corpus.text_column, corpus.interval) == (("body",), timedelta(days=2))


def test_paths_and_model_directories_are_relative_to_the_file(tmp_path):
    path = tmp_path / "conceptmill.toml"
    path.write_text(CORPUS + 'model = "default + models/a:beam=3"\nvocabulary = "terms.csv"\nstop_list = "none"\n')
    settings = read_config(path).corpora["a"].create_settings("a")
    assert (settings.paths, settings.vocabulary) == ((str(tmp_path / "in"),), str(tmp_path / "terms.csv"))
    assert (settings.model, settings.stop_list) == (f"default+{tmp_path}/models/a:beam=3", "none")


@pytest.mark.parametrize("expression", ["0 3 * * sat-sun", "0 3 L * *", "0 3 29 2 *", "*/5 * * * thu#2"])
def test_cron_accepts_prefect_syntax(tmp_path, expression):
    (tmp_path / "conceptmill.toml").write_text(f'{CORPUS}cron = "{expression}"')
    assert read_config(tmp_path / "conceptmill.toml").corpora["a"].cron == expression


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "nothing to run"),
        ("[corpora.a", "not valid TOML"),
        ("[corpus.a]", "Unknown setting 'corpus'"),
        ('[corpora]\npaths = "in"', "corpora.paths: expected a table"),
        (CORPUS + 'every = "1d"', "corpora.a: Unknown setting 'every'. Valid settings: cron"),
        (CORPUS + 'cron = "0 25 * * *"', "corpora.a.cron: invalid cron expression '0 25 * * *'"),
        (CORPUS + 'cron = "0 3 * * 5L"', "invalid cron expression"),
        (CORPUS + 'cron = "0 3 LW * *"', "invalid cron expression"),
        (CORPUS + 'cron = "0 3 30 2 *"', "invalid cron expression"),
        (CORPUS + 'cron = "R 3 * * *"', "random or hashed"),
        (CORPUS + 'cron = "0 3 * *"', "expected 5 fields, found 4"),
        (CORPUS + 'encoding = "hex"', "corpora.a: Invalid encoding: "),
        (CORPUS + "interval = 5", "invalid interval 5"),
        (CORPUS + 'interval = "1d"\ncron = "0 3 * * *"', "not both"),
        (CORPUS + 'timezone = "Mars"', "unknown time zone 'Mars'"),
        (CORPUS + 'nested = "no"', "corpora.a.nested: Input should be a valid boolean"),
        ("[corpora.a]\nprune = true", "corpora.a: prune requires paths"),
        ('device = "tpu"\n' + CORPUS, "device: Unknown device 'tpu'"),
        (CORPUS + "vocabulary = 3", "corpora.a.vocabulary: Input should be a valid string"),
        ("[models.a]\ndumps = []", "models.a: dumps must name at least one dump"),
        ("[models.a]", "models.a.dumps: Field required"),
        ('[models.default]\ndumps = "a.xml"', "Invalid model name"),
    ],
)
def test_error_names_the_invalid_key(cli, tmp_path, text, message):
    (tmp_path / "conceptmill.toml").write_text(text)
    assert message in cli.get_error("serve", tmp_path / "conceptmill.toml", "--check")
