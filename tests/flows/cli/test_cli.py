import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[3]


@pytest.mark.parametrize(
    ("arguments", "forbidden_modules"),
    [
        (["--help"], {"duckdb", "numpy", "pyarrow", "pydantic"}),
        (["sql", "FROM concepts"], {"numpy", "pyarrow", "apache_beam", "pydantic"}),
        (["extract", "A pump."], {"duckdb", "spacy", "torch", "apache_beam"}),
        (["annotate", "--corpus", "c"], {"torch", "spacy", "apache_beam", "prefect", "pydantic"}),
    ],
)
def test_command_imports_only_required_libraries(cli, arguments, forbidden_modules):
    cli.annotate({"a": "A pump."})
    script = "import sys, flows.cli; flows.cli.conceptmill(standalone_mode=False); print(*sys.modules, file=sys.stderr)"
    command = [sys.executable, "-c", script, "-w", cli.workspace, *arguments]
    assert forbidden_modules.isdisjoint(
        subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    )


def test_readme_examples_run(cli, tmp_path, monkeypatch, capsys):
    shutil.copytree(REPOSITORY / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    readme = (REPOSITORY / "README.md").read_text(encoding="utf-8")
    outputs = {
        arguments[0]: cli(*arguments).stdout
        for arguments in map(shlex.split, re.findall(r"(?m)^(?:\$ )?conceptmill (.*)", readme))
    }
    assert all("heat exchanger" in outputs[command] for command in ("extract", "terms", "context", "sql"))
    assert outputs["extract"] in readme
    (python_example,) = re.findall("```python\n(.*?)```", readme, re.DOTALL)
    exec(python_example, {})
    assert "gear pumps" in capsys.readouterr().out
