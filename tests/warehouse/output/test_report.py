import shutil
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html
from playwright.sync_api import expect

from ce_models.loading.metadata import BUNDLED_DIRECTORY, ModelMetadata
from warehouse.output.report.highlights import split_into_segments

MARKUP = '</script><img src=x onerror="document.title=1"> {{ 7 * 7 }}'
DATED_DOCUMENTS = [
    {
        "id": f"d{number}",
        "published": f"{number % 28 + 1} {'March' if number < 30 else 'November'} 2024",
        "text": f"In Norway, the {'heat pump' if number < 30 else 'gas turbine'} ran a compressor {number} times.",
    }
    for number in range(60)
]
DOCUMENTS = [
    {"id": MARKUP, "text": f"🙂 The steam turbine blade cracked. {MARKUP}"},
    {"id": "b", "text": "An air control valve (ACV) feeds the boiler. The boiler heats the boiler room in Norway."},
    "<b>not JSON</b>",
]


@pytest.fixture(scope="module")
def report(new_cli):
    cli = new_cli()
    directory = cli.workspace.parent
    (directory / "terms.txt").write_text("steam turbine blade\nsteam turbine\nair control valve\nACV\nboiler\n")
    model = shutil.copytree(BUNDLED_DIRECTORY, directory / "model")
    replace(ModelMetadata.load(model), scores={"news": {"flat": {"f1": 0.8125}}, "grid": []}).save(model)
    cli.annotate(DOCUMENTS, "--model", model, "--vocabulary", directory / "terms.txt", "--nested", corpus=MARKUP)
    (directory / "gold.jsonl").write_text('{"id": "g", "text": "She visited Peru.", "spans": [[12, 16]]}\n')
    cli("evaluate", model, "--data", directory / "gold.jsonl")
    cli("report", MARKUP, "--out", directory / "report.html")
    return directory / "report.html"


@pytest.fixture(scope="module")
def dated_cli(new_cli):
    cli = new_cli()
    vocabulary, decisions = cli.workspace.parent / "terms.txt", cli.workspace.parent / "decisions.csv"
    vocabulary.write_text("heat pump\ngas turbine\ncompressor\n")
    decisions.write_text("concept,status\ncompressor,rejected\n")
    cli.annotate(DATED_DOCUMENTS, "--vocabulary", vocabulary)
    cli("review", "c", decisions)
    cli("report", "c", "--title", "Plant logs", "--out", cli.workspace.parent / "report.html")
    return cli


@pytest.fixture(scope="module")
def open_page():
    """`open_page(path)` loads a report at a phone's width. No page may log an error or request another file."""
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        offline_flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline_flags)
        problems = []

        def load_page(path):
            page = browser.new_page(viewport={"width": 360, "height": 740})
            page.on("request", lambda request: request.url == path.as_uri() or problems.append(request.url))
            page.on("console", lambda message: problems.append(message.text))
            page.on("pageerror", lambda error: problems.append(error.message))
            page.goto(path.as_uri())
            return page

        yield load_page
        assert problems == []


def test_report_opens_with_terms_and_names_and_ends_with_diagnostics(dated_cli):
    page = html.parse(dated_cli.workspace.parent / "report.html").getroot()
    assert page.xpath("//main/*/@id") == ["overview", "timeline", "map", "concepts", "diagnostics"]
    assert page.findtext(".//h1") == "Plant logs"
    rankings = {
        figure[0].text.strip(): figure.xpath(".//a/text()") for figure in page.xpath("//*[@id='overview']//figure")
    }
    assert {"heat pump", "gas turbine"} <= {*rankings["Distinctive terms"]} and rankings["Locations"] == ["Norway"]
    assert (
        page.xpath("//details[.//*[@class='name']='Norway']//dd/a/@href")[-1] == "https://en.wikipedia.org/wiki/Norway"
    )
    assert "compressor" not in page.xpath("//*[@class='name']/text()")


def test_time_axis_counts_documents_in_every_period(dated_cli):
    page = html.parse(dated_cli.workspace.parent / "report.html").getroot()
    bars = {bar.get("data-label"): int(bar.get("data-count")) for bar in page.get_element_by_id("periods")}
    assert (len(bars), sum(bars.values()), bars["26 Feb 2024"], bars["1 Jul 2024"]) == (40, 60, 5, 0)
    (series,) = page.xpath("//details[.//*[@class='name']='heat pump']/@data-series")
    assert list(map(int, series.split(","))) == [*bars.values()][:5] + [0] * 35


def test_ambiguous_dates_give_a_time_axis_only_with_an_order(cli):
    cli.annotate([{"text": f"The heat pump failed {day} times.", "date": f"0{day}/02/2024"} for day in (3, 4)])
    result = cli("report", "c", "--out", "-")
    assert "ambiguous in '03/02/2024'" in result.stderr and 'id="timeline"' not in result.stdout
    assert "from 3 Feb 2024 to 4 Feb 2024" in cli("report", "c", "--out", "-", "--date-order", "day-first").stdout
    assert "no column 'day'" in cli.get_error("report", "c", "--date-column", "day")


def test_map_timeline_and_filters_work_on_a_phone(dated_cli, open_page):
    page = open_page(dated_cli.workspace.parent / "report.html")
    assert page.locator("#changes .series a").all_text_contents() == ["heat pump", "gas turbine"]
    labels = {label.text_content(): label.bounding_box() for label in page.locator("#graph text").all()}
    assert {"heat pump", "Norway"} <= labels.keys()
    assert all(0 <= box["x"] < box["x"] + box["width"] <= 360 for box in labels.values())

    page.click("#concepts button[data-type=location]")
    assert page.locator("#list details:visible .name").all_text_contents() == ["Norway"]
    page.click("#overview a:text('heat pump')")
    expect(page.locator("#list details[open] .related")).to_contain_text("Norway")
    expect(page.locator("#list details[open] .bars")).to_be_in_viewport()
    page.click("#diagnostics > summary")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_report_escapes_user_text(report):
    page = html.parse(report).getroot()
    assert page.findtext(".//h1") == f"Concepts in {MARKUP}"
    assert not page.xpath("//*[@src or @onerror]")
    samples = {text.text_content() for text in page.xpath("//article/p")}
    assert samples == {document["text"] for document in DOCUMENTS[:2]}


def test_report_shows_nested_mentions_rejects_and_scores(report):
    page = html.parse(report).getroot()
    assert page.xpath("//mark[@title='steam turbine blade']//mark[@title='steam turbine']")
    assert "documents.jsonl" in page.get_element_by_id("rejects").text_content()
    evaluation, stored_scores = (row.xpath("td/text()") for row in page.xpath("//*[@id='scores']//tr[td]"))
    assert evaluation[0].endswith("gold.jsonl (sparse)")
    assert stored_scores == ["news, flat", "–", "–", "0.812", "–"]


def test_search_and_sort_work_in_a_browser(report, open_page):
    page = open_page(report)
    names = page.locator("#list details:visible .name")
    page.select_option("#order", "mentions")
    assert names.first.text_content() == "boiler"
    page.select_option("#order", "name")
    order = names.all_text_contents()
    assert order.index("air control valve") < order.index("boiler") < order.index("steam turbine")
    page.fill("#search", "Steam-Turbine")
    assert names.all_text_contents() == ["steam turbine", "steam turbine blade"]
    page.fill("#search", "acv")
    names.click()
    assert page.locator("#list .aliases:visible").text_content() == "ACV"
    assert page.locator("#list mark:visible").all_text_contents() == ["air control valve"]
    assert page.title() == f"Concepts in {MARKUP}"
    page.click("#diagnostics > summary")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_corpus_without_concepts_gets_a_report(cli, example_dump, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli("ingest", example_dump, "--limit", 2, "--corpus", "../wiki")
    assert cli("report", "../wiki").stdout == "_wiki-report.html\n"
    assert "not annotated yet" in (tmp_path / "_wiki-report.html").read_text(encoding="utf-8")
    cli.annotate([{"id": "a", "text": "and of the"}])
    page = cli("report", "c", "--out", "-").stdout
    assert "No concepts." in page
    assert page.endswith("</html>")


def test_report_size_is_bounded_for_long_texts_and_ids(cli):
    cli.annotate({"x" * 900: "The boiler heats the water of Lake Erie. " * 3000})
    assert len(cli("report", "c", "--out", "-").stdout) < 60_000


@given(st.sets(st.tuples(st.integers(0, 19), st.integers(1, 8)), max_size=8))
def test_segments_cover_each_mention_exactly(spans):
    text = "abcdefghijklmnopqrstuvwxyz0"
    mentions = [(start, start + length, f"{start}+{length}") for start, length in spans]
    covered, open_concepts, rendered_text = {concept: "" for _, _, concept in mentions}, [], ""
    for segment in split_into_segments(text, mentions):
        rendered_text += segment.text
        for concept in open_concepts:
            covered[concept] += segment.text
        if segment.closes:
            open_concepts.pop()
        elif segment.opens:
            open_concepts.append(segment.opens)
    assert (rendered_text, open_concepts) == (text, [])
    assert covered == {concept: text[start:end] for start, end, concept in mentions}
