"""Write the format 1 fixture with the release d4eac28. See README.md for the command."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import warehouse
from tests.spotlight_server import spotlight_server

RELEASE_DIRECTORY = Path(warehouse.__file__).parents[1]
FIXTURE_DIRECTORY = Path(__file__).parent
ROOT = Path("/srv/conceptmill-example")
SPOTLIGHT_PHRASES = {"steam": 0.9, "boiler": 0.8, "water": 0.3}

POINTER_SETTINGS = "hidden=16 embedding=8 layers=1 spelling_rows=64 batch_size=16 steps=250 learning_rate=0.02"
RANKER_SETTINGS = (
    "hidden=8 scorer_hidden=8 word_embedding=8 character_embedding=4 character_filters=4 length_embedding=4 layers=1 "
    "batch_tokens=256 epochs=12 learning_rate=0.02"
)
TRAINING_COMMANDS = [
    "tag",
    "ngrams",
    "label",
    "label --labeller dictionary",
    "train fast --name fast --max-minutes 1",
    f"train pointer-generator --name pointer --set {POINTER_SETTINGS}",
    f"train span-ranker --name ranker --set {RANKER_SETTINGS}",
    "evaluate fast",
]


def run_command(command):
    arguments = [sys.executable, "-c", "from flows.cli import main; main()", *command.split()]
    return subprocess.run(arguments, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def write_inputs(notes):
    inputs = ROOT / "inputs"
    shutil.copytree(RELEASE_DIRECTORY / "examples", inputs)
    texts = [note["text"] for note in notes]
    files = {
        "files/plain.txt": texts[0],
        "files/pumps/index.md": f"# Pumps\n\n{texts[1]}",
        "files/valves/index.md": f"---\nyear: 2025\n---\n# Valves\n\n{texts[2]}",
        "files/page.html": f"<title>Turbines</title><p>{texts[3]}</p>",
        "files/rows.jsonl": "\n".join(json.dumps({"text": text}) for text in (texts[4], texts[4], texts[5])),
        "files/rows.csv": f'year,text\n2024,"{texts[0]}"\n2025,"{texts[3]}"',
        "draft-notes.jsonl": json.dumps(notes[0] | {"text": texts[5]}),
        "truncated.jsonl": json.dumps(notes[0] | {"id": "n7"}) + "\n" + json.dumps(notes[1] | {"id": "n8"})[:40],
        "vocabulary.txt": "heat exchanger\ngear pump",
    }
    for name, content in files.items():
        (inputs / name).parent.mkdir(parents=True, exist_ok=True)
        (inputs / name).write_text(content + "\n", encoding="utf-8")


def write_workspace(spotlight_url):
    from flows.steps.models import register_ensemble
    from flows.work import working

    run_command("ingest inputs/example-wiki.xml")
    for command in [*TRAINING_COMMANDS, f"label --labeller spotlight --spotlight-url {spotlight_url}"]:
        run_command(command)
    # The last step of `run --preset paper`, which would train two more networks.
    with working(ROOT / "workspace", "run", {}) as work:
        register_ensemble(work, "ensemble", ["pointer", "dictionary"])
    run_command("annotate --corpus wikipedia --model fast")
    run_command("gc")
    # After `gc`, so that a retired version and an earlier annotation remain.
    run_command("annotate inputs/draft-notes.jsonl --corpus notes --nested --vocabulary inputs/vocabulary.txt")
    run_command("annotate inputs/notes.jsonl inputs/truncated.jsonl --corpus notes --flat --vocabulary none")
    run_command("annotate inputs/files --corpus files")
    for catalog in sorted((ROOT / "workspace" / "catalogs").iterdir())[:-1]:
        shutil.rmtree(catalog)


def write_expected_values(text):
    expected = ROOT / "expected"
    expected.mkdir()
    connection = warehouse.connect(ROOT / "workspace")
    for (view,) in connection.execute("SHOW TABLES").fetchall():
        connection.sql(f"FROM {view}").write_parquet(str(expected / f"{view}.parquet"), compression="zstd")
    mentions = {}
    for model in ["default", *sorted(path.name for path in (ROOT / "workspace" / "models").iterdir())]:
        arguments = [sys.executable, "-c", "from flows.cli import main; main()", "extract", text, "--model", model]
        lines = subprocess.check_output([*arguments, "--format", "jsonl"], cwd=ROOT, text=True).splitlines()
        mentions[model] = [json.loads(line) for line in lines]
    values = {"text": text, "training_commands": TRAINING_COMMANDS, "mentions": mentions}
    (expected / "models.json").write_text(json.dumps(values, indent=1) + "\n", encoding="utf-8")


def main():
    notes = [json.loads(line) for line in (RELEASE_DIRECTORY / "examples" / "notes.jsonl").read_text().splitlines()]
    ROOT.mkdir()
    write_inputs(notes)
    with spotlight_server(SPOTLIGHT_PHRASES) as server:
        write_workspace(server.url)
        write_expected_values(f"A steam engine has a boiler. {notes[5]['text']}")
    for name in ("inputs", "workspace", "expected"):
        shutil.move(ROOT / name, FIXTURE_DIRECTORY / name)
    ROOT.rmdir()


if __name__ == "__main__":
    main()
