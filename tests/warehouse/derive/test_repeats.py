"""Boilerplate and duplicate documents are excluded from the counts that rankings use."""

import pytest

from warehouse.catalog.connections import load_published_views, open_connection

TERMS = ["gear pump", "boiler", "heat exchanger", "steam turbine", "privacy policy", "cookie", "newsletter", "valve"]
FOOTER = "Read our privacy policy, accept a cookie and join the newsletter."
STORY = " ".join(f"In plant {index} the steam turbine drives a valve." for index in range(12))


@pytest.fixture(scope="module")
def site(new_cli):
    cli = new_cli()
    vocabulary = cli.workspace.parent / "terms.txt"
    vocabulary.write_text("\n".join(TERMS))
    pages = {f"page{index}": f"The gear pump feeds boiler {index}. {FOOTER}" for index in range(20)}
    pages["wrapped"] = "A heat exchanger failed.\n\nREAD OUR PRIVACY POLICY,\naccept a cookie and join the newsletter"
    pages["cookies"] = f"The cookie is stored for a year. {FOOTER}"
    copies = {f"copy{index}": f"{STORY} {FOOTER}" for index in range(4)}
    copies["edited"] = f"Boiler news.\n\n{STORY}"
    cli.annotate(pages | copies, "--vocabulary", vocabulary)
    return cli


def get_counts(cli):
    views = load_published_views(cli.workspace)
    corpus, connection = views.manifest.get_corpus("c"), open_connection(views)
    concepts = views.scan_counted_concepts(corpus.current_annotation)
    mentions = views.scan_counted_mentions(corpus, corpus.current_annotation_key)
    rows = connection.sql(f"SELECT key, mention_count, document_count FROM {concepts} ORDER BY key").fetchall()
    recount = f"SELECT key, count(*), count(DISTINCT version) FROM {mentions} GROUP BY key ORDER BY key"
    assert connection.sql(recount).fetchall() == rows
    return {key: (mention_count, document_count) for key, mention_count, document_count in rows}


def test_boilerplate_is_not_counted_whatever_its_case_and_wrapping(site):
    counts = get_counts(site)
    assert not {"privacy policy", "newsletter"} & set(counts)
    assert (counts["cookie"], counts["gear pump"]) == ((1, 1), (20, 20))


def test_exact_and_near_duplicates_count_once(site):
    assert get_counts(site)["steam turbine"] == (12, 1)


def test_co_occurrence_macros_omit_repeated_text(site):
    rows = site.sql("SELECT shared_documents, dice FROM cooccurring('steam turbine') WHERE concept = 'valve'")
    assert rows == [(1, 1)]
    assert site.sql("FROM nearby('gear pump') WHERE concept IN ('newsletter', 'cookie')") == []


def test_concepts_view_keeps_the_raw_counts(site):
    assert site.sql("SELECT mention_count, document_count FROM concepts WHERE concept = 'steam turbine'") == [(60, 5)]


def test_passage_counts_again_after_its_other_documents_are_removed(cli):
    pages = {f"page{index}": f"The gear pump feeds boiler {index}. {FOOTER}" for index in range(3)}
    cli.annotate(pages)
    assert "privacy policy" not in get_counts(cli)
    cli.annotate({"page0": "A valve."})
    assert get_counts(cli)["privacy policy"] == (2, 2)


def test_incremental_updates_equal_a_fresh_derivation(cli, new_cli):
    pages = {f"page{index}": f"The gear pump feeds boiler {index}. A valve {index} leaks." for index in range(12)}
    pages |= {name: f"{pages[name]} {FOOTER}" for name in ("page0", "page1")} | {"story": STORY}
    cli.annotate(pages)
    assert get_counts(cli)["privacy policy"] == (2, 2)
    changes = {"page2": f"A heat exchanger failed. {FOOTER}", "copy": STORY}
    cli.annotate(changes)
    fresh_cli = new_cli()
    fresh_cli.annotate(pages | changes)
    counts = get_counts(cli)
    assert counts == get_counts(fresh_cli)
    assert "privacy policy" not in counts and counts["steam turbine"] == (12, 1)
