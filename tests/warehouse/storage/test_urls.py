import pytest

from beam_jobs.errors import ConfigurationError
from flows.orchestration.config import read_config
from warehouse.storage.urls import strip_credentials


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("ftp://ann:p@ssword@host/a.txt", "ftp://host/a.txt"),
        ("s3://key:se/cret@bucket/a@b.txt", "s3://bucket/a@b.txt"),
        ("https://token@host/a.txt?X-Amz-Signature=1&b=2", "https://host/a.txt"),
        ("zip://*.txt::https://host:8080/a@b.zip?sig=1", "zip://*.txt::https://host:8080/a@b.zip"),
        ("https://host/a.txt?token", "https://host/a.txt"),
        ("https://host/a.txt?download&sig=1", "https://host/a.txt"),
        ("https://host/my file.txt?sig=1", "https://host/my file.txt"),
        ('https://host/a.txt?type=attachment; filename="a.txt"&by=it\'s&sig=1', "https://host/a.txt"),
        ("url='https://host/a?sig=1', https://host/b?a=1&b=2 failed", "url='https://host/a', https://host/b failed"),
        ("abfs://container@account/part-?.csv", "abfs://container@account/part-?.csv"),
    ],
)
def test_strip_credentials_removes_passwords_and_queries(url, expected):
    assert strip_credentials(url) == expected


def test_schedule_keeps_urls_and_refuses_their_credentials(tmp_path):
    path = tmp_path / "conceptmill.toml"
    path.write_text('[corpora.c]\npaths = "s3://b/in/"\nexclude = ["*.csv"]\ntext_column = ["title", "a.b"]')
    settings = read_config(path).corpora["c"].create_settings("c")
    assert (settings.paths, settings.exclude, settings.text_column) == (("s3://b/in/",), ("*.csv",), ("title", "a.b"))
    path.write_text('[corpora.c]\npaths = "ftp://ann:hunter22@host/in"')
    with pytest.raises(ConfigurationError, match="ftp://host/in would be stored") as raised:
        read_config(path)
    assert "hunter22" not in str(raised.value)
