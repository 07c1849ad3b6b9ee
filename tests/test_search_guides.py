"""Runs the commands of docs/guide-search.md and docs/guide-analysis.md on small corpora."""

import json
import re
import shlex
from pathlib import Path

import pytest

DOCS_DIRECTORY = Path(__file__).parents[1] / "docs"
PAGES = {
    "taint-and-toleration.md": "# Taints\n\nA taint repels pods from a node. A toleration matches a taint.",
    "eviction.md": "# Eviction\n\nThe kubelet adds a taint under memory pressure, and a toleration delays eviction.",
    "volumes.md": "# Volumes\n\nA storage class provisions a persistent volume.",
}
STORIES = {
    "1987-06-01": "On day {}, the wheat harvest was discussed by Paul Volcker at the World Bank.",
    "1987-10-19": "On day {}, an oil platform was attacked, Caspar Weinberger told the United Nations.",
}


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_guide(cli, name):
    """Return the standard output of each command of the guide."""
    guide = (DOCS_DIRECTORY / name).read_text(encoding="utf-8")
    commands = re.findall(r"^conceptmill (.+?)(?: > \S+)?$", guide, re.MULTILINE)
    return [cli(*shlex.split(command)).stdout for command in commands]


def test_search_guide_tags_and_relates_pages(cli):
    Path("site").mkdir()
    for name, text in PAGES.items():
        Path("site", name).write_text(text)
    _, page_tags, _, index, query_tags, neighbours, _, _, edges = run_guide(cli, "guide-search.md")
    assert "taint" in page_tags and "storage class" not in page_tags
    assert "storage class" in Path("tags.jsonl").read_text(encoding="utf-8")
    assert len([json.loads(line)["tags"] for line in index.splitlines()]) == len(PAGES)
    assert "pod eviction" in query_tags
    assert "eviction.md" in neighbours and "volumes.md" not in neighbours
    assert "toleration" in edges


def test_analysis_guide_finds_the_new_topics(cli):
    rows = [{"date": date, "text": text.format(index)} for date, text in STORIES.items() for index in range(8)]
    Path("news.jsonl").write_text("\n".join(map(json.dumps, rows)))
    _, trends, people, organizations, contexts, counts, _ = run_guide(cli, "guide-analysis.md")
    assert re.search(r"rising +\d +oil platform", trends) and re.search(r"falling +\d +World Bank", trends)
    # The guide's --top 2 omits this term, because the two names of its story rank higher.
    assert re.search(r"falling +3 +wheat harvest", cli("trends", "news", "--in", "1987-10").stdout)
    assert "Caspar Weinberger" in people and "oil platform" not in people
    assert "1987-Q4,rising,1,United Nations" in organizations
    assert "[oil platform]" in contexts
    assert re.search(r"1987-10 +8", counts)
    assert "oil platform" in Path("news.html").read_text(encoding="utf-8")
