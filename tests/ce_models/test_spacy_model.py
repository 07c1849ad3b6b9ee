import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from ce_models import spacy_model
from ce_models.errors import ModelError
from ce_models.spacy_model import VARIABLE, find_local_model, locate_spacy_model

DOWNLOAD_SCRIPT = """
import pathlib, sys
with open(sys.argv[0] + ".calls", "a") as calls:
    calls.write("call ")
directory = pathlib.Path(sys.argv[sys.argv.index("-p") + 1], "site-packages/en_core_web_sm/en_core_web_sm-3.8.0")
directory.mkdir(parents=True)
(directory / "config.cfg").touch()
"""


@pytest.fixture
def install_conda(tmp_path, monkeypatch):
    """Hide every local model, and return a function that installs a script as the conda client."""
    monkeypatch.delenv(VARIABLE, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(spacy_model, "find_spec", lambda name: None)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")

    def install_script(script):
        (tmp_path / "conda").write_text(f"#!{sys.executable}\n{script}")
        (tmp_path / "conda").chmod(0o755)

    return install_script


def test_concurrent_callers_download_model_once(install_conda, tmp_path):
    install_conda(DOWNLOAD_SCRIPT)
    assert find_local_model() is None
    with ThreadPoolExecutor(4) as pool:
        [directory] = set(pool.map(lambda _: locate_spacy_model(), range(4)))
    assert (directory / "config.cfg").is_file()
    assert (tmp_path / "conda.calls").read_text() == "call "
    assert find_local_model() == directory


def test_failed_download_reports_cause_and_can_be_retried(install_conda):
    install_conda(DOWNLOAD_SCRIPT + "sys.exit('no network')")
    with pytest.raises(ModelError, match=f"no network.*{VARIABLE}"):
        locate_spacy_model()
    install_conda(DOWNLOAD_SCRIPT)
    assert (locate_spacy_model() / "config.cfg").is_file()


def test_environment_variable_takes_precedence_and_is_validated(tmp_path, monkeypatch):
    monkeypatch.setenv(VARIABLE, str(tmp_path))
    with pytest.raises(ModelError, match="not a spaCy model"):
        locate_spacy_model()
    (tmp_path / "config.cfg").touch()
    assert locate_spacy_model() == tmp_path
