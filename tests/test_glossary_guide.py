"""Runs the commands of docs/guide-glossary.md, and edits the table as its reader would."""

import csv
import re
import shlex
from pathlib import Path

from translate.storage.tbx import tbxfile

GUIDE = (Path(__file__).parents[1] / "docs" / "guide-glossary.md").read_text(encoding="utf-8")
TEXTS = {
    "texts/turbines.txt": "A rotor is the part of a wind turbine that turns. It drives a gearbox in the nacelle.",
    "texts/service.txt": "Check the gearbox of each wind turbine yearly. Record its oil level in the appendix.",
    "drafts/new.txt": "The new rotor has a diameter of 90 m, and a hydraulic brake stops it during storms.",
}
ACCEPTED_TERMS = {"rotor", "wind turbine", "gearbox"}


def edit_statuses(path):
    rows = list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))
    for row in rows[:-1]:
        row["status"] = "accepted" if row["concept"] in ACCEPTED_TERMS else "rejected"
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows([rows[0], *(row.values() for row in rows)])
    return rows


def test_guide_builds_and_applies_a_glossary(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in TEXTS.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    for command, output_name in re.findall(r"^conceptmill (.+?)(?: > (\S+))?$", GUIDE, re.MULTILINE):
        result = cli(*shlex.split(command))
        if output_name:
            Path(output_name).write_bytes(result.stdout_bytes)
        if output_name == "candidates.csv":
            candidates = edit_statuses(Path(output_name))

    next_rows = csv.DictReader(Path("next.csv").read_text(encoding="utf-8").splitlines())
    assert [row["concept"] for row in next_rows] == [candidates[-1]["concept"]]
    units = {unit.source: unit for unit in tbxfile.parsefile("glossary-2008.tbx").units}
    assert units.keys() == {row["concept"] for row in candidates if row["status"] == "accepted"}
    assert units["rotor"].getnotes("definition") == "A rotor is the part of a wind turbine that turns."
    assert cli.sql("SELECT concept FROM concepts WHERE corpus = 'drafts' AND status = 'accepted'") == [("rotor",)]
    assert "brake" in result.stdout and "\nrotor " not in result.stdout
