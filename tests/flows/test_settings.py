"""The command line and `conceptmill.toml` share their validation rules, and each reports its own option names."""

import json

import pytest

from flows.settings import TrainSettings

MODEL_TABLE = '[models.a]\ndumps = "a.xml"\n'


@pytest.mark.parametrize(
    ("arguments", "cli_message", "toml", "toml_message"),
    [
        (
            ["annotate", "--corpus", "a", "--force-prune"],
            "--force-prune requires PATH",
            "[corpora.a]\nforce_prune = true",
            "corpora.a: force_prune requires paths",
        ),
        (
            ["run", "a.xml", "--spotlight-url", "http://127.0.0.1:1"],
            "--spotlight-url requires --preset paper",
            MODEL_TABLE + 'spotlight_url = "http://127.0.0.1:1"',
            "models.a: spotlight_url requires preset paper",
        ),
        (
            ["run", "a.xml", "--preset", "paper", "--set", "layers"],
            "--set expects NAME=VALUE, got 'layers'",
            MODEL_TABLE + 'preset = "paper"\nset = ["layers"]',
            "models.a: set expects NAME=VALUE, got 'layers'",
        ),
        (
            ["run", "a.xml", "--max-minutes", "nan"],
            "--max-minutes must be a positive number",
            MODEL_TABLE + "max_minutes = nan",
            "models.a: max_minutes must be a positive number",
        ),
        (
            ["run", "a.xml", "--preset", "paper", "--text", "a.txt"],
            "--text cannot be combined with --preset paper",
            MODEL_TABLE + 'preset = "paper"\ntext = "a.txt"',
            "models.a: text cannot be combined with preset paper",
        ),
        (["ingest", "a.xml", "--limit", 0], "--limit must be at least 1", MODEL_TABLE + "limit = 0", "limit must be"),
        (["annotate", "--corpus", " "], "--corpus must not be blank", '[corpora." "]', "must not be blank"),
    ],
)
def test_rule_applies_to_options_and_config(cli, tmp_path, arguments, cli_message, toml, toml_message):
    assert cli_message in cli.get_error(*arguments)
    (tmp_path / "conceptmill.toml").write_text(toml)
    assert toml_message in cli.get_error("serve", tmp_path / "conceptmill.toml", "--check")
    assert not cli.workspace.exists()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train fast --name m --encoder e", "The fast architecture does not support --encoder"),
        ("train fast --name m --labeller dictionary", "The fast architecture does not support --labeller"),
        ("train fast --name m --preset paper", "fast has no preset 'paper'"),
        ("train fast --name m --set steps=1", "For fast, --set requires --data or --teacher"),
        ("train fast --name m --text t --data d", "--text cannot be combined with --data or --teacher"),
        ("train fast --name m --text t --teacher default", "--text cannot be combined with --data or --teacher"),
        ("train span-ranker --name m --text t", "The span-ranker architecture does not support --text"),
        ("train span-ranker --name m --dev d", "--dev requires --data or --teacher"),
        ("train span-ranker --name m --data d --labeller dictionary", "--labeller cannot be combined with --data"),
        ("train span-ranker --name m --init i --vectors v", "--init cannot be combined with --encoder or --vectors"),
        ("label --confidence 0", "The dsa labeller supports neither --confidence"),
        ("label --labeller dictionary --confidence 2", "--confidence must be between 0 and 1, got 2.0"),
        ("evaluate default --term-list t", "--term-list requires --protocol terms"),
        ("tag --max-minutes 0", "--max-minutes must be a positive number"),
    ],
)
def test_command_rejects_invalid_options(cli, command, message):
    assert message in cli.get_error(*command.split())


def test_overrides_are_split_at_the_first_equals_sign():
    settings = TrainSettings(architecture="span-ranker", name="m", changes=("batch-size=4", "a=b=c"))
    assert settings.overrides == {"batch_size": "4", "a": "b=c"}


def test_runs_table_keeps_its_setting_names(cli):
    cli.annotate({"a": "A pump."}, "--encoding", "UTF8")
    ((stored_json,),) = cli.sql("SELECT settings::VARCHAR FROM runs")
    stored_settings = json.loads(stored_json)
    expected_names = (
        "all_languages corpus device dry_run encoding exclude force_prune id_column id_scope model nested paths prune "
        "stop_list text_column version_column vocabulary"
    )
    assert (" ".join(sorted(stored_settings)), stored_settings["encoding"]) == (expected_names, "utf-8")
