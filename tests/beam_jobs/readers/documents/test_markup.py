import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beam_jobs.readers.documents.markup import extract_html_title, render_html, render_markdown
from beam_jobs.readers.records import UnreadableRecordError

TAGS = ["title", "script", "style", "textarea", "iframe", "noembed", "noframes", "xmp", "plaintext"]
TAGS += ["nav", "pre", "template", "noscript", "svg", "select", "SCRIPT", "div hidden"]


@pytest.mark.parametrize("tag", [*TAGS, "rt"])
@pytest.mark.parametrize("sentence", ["Add a <{}> element.", "<{}> comes first.", "Add a `<{}>` element."])
def test_tag_mentioned_in_markdown_is_text(tag, sentence):
    sentence = sentence.format(tag)
    markdown = f"{sentence}\n\nThe *pump* failed.\n\n<script>\nvar a;\n\nvar b;\n</script>\n\nThe end."
    assert render_markdown(markdown, None) == f"{sentence.replace('`', '')}\n\nThe pump failed.\n\nThe end."


@pytest.mark.parametrize(
    "markdown",
    [
        "Open <script> first.\n\nThe pump failed.\n\nThen write </script> last.",
        "<style> opens it.\n\nThe pump failed.\n\nClose it with </style>.",
        "Write <title>Home</title> in the head.",
        "One <script> here.\n\nAnother <script> there.",
        "<!-- opens a comment.\n\nThe pump failed.",
        "<?php opens a script.\n\nThe pump failed.",
    ],
)
def test_markdown_about_html_keeps_all_text(markdown):
    assert render_markdown(markdown, None) == markdown


@pytest.mark.parametrize(
    "element",
    [
        "<script>\nwrite('<script src=a><\\/script>');\n\nrun();\n</script>",
        "<div><style>\np {}\n\na {}\n</style></div>",
        '<script src="a.js" />',
        "<svg><title>Logo</title><svg></svg><text>a</text></svg>",
        "<nav><div><a>Home</a></nav>",
        "<nav><nav>Up</nav>Home</nav>",
        "<!-- <script> -->",
        "<div hidden><div>Accept cookies</div></div>",
        "<pre><code>The code has a sentence.</code></pre>",
        "<pre>pip install pumps\nx = f(1)</pre>",
    ],
)
@pytest.mark.parametrize("render", [render_html, render_markdown])
def test_element_without_prose_is_skipped(render, element):
    assert render(f"<p>Before.</p>\n\n{element}\n\n<p>After.</p>\n<script>a</script>", None) == "Before.\n\nAfter."


@pytest.mark.parametrize("tag", TAGS)
@pytest.mark.parametrize("page", ["<body>{}</body>", "<section>{}</section><nav>Home</nav>"])
def test_unclosed_html_element_hides_no_text(tag, page):
    assert render_html(page.format(f"<p>Before.</p><{tag}><div><p>After.</p></div>"), None) == "Before.\n\nAfter."


def test_markdown_after_self_closing_script_is_rendered():
    assert render_markdown('<script src="a.js" />\n\nThe *pump*.\n\nThe end.', None) == "The pump.\n\nThe end."


def test_unterminated_comment_hides_no_text():
    assert render_html("<p>Before.<!-- note<p>After.", None) == "Before.<!-- note\n\nAfter."


def test_truncated_script_is_not_prose():
    assert render_html("<p>Before.</p><script>var a = 1", None) == "Before."


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<pre>pump\nbroken\n\nJo</pre>", "Re: pumps\n\npump broken\n\nJo"),
        ("<a>Next</a><pre>The gear\npump leaked.\n\nJo</pre>", "Re: pumps\n\nNext\n\nThe gear pump leaked.\n\nJo"),
    ],
)
def test_preformatted_body_is_prose(html, expected):
    assert render_html(f"<title>Re: pumps</title>{html}", "Re: pumps") == expected


def test_cdata_is_text():
    html = "<title><![CDATA[A & B]]></title><p>If <![CDATA[a <b]]> holds.<script>//<![CDATA[\nx\n//]]></script>"
    assert render_html(html, extract_html_title(html)) == "A & B\n\nIf a <b holds."


@pytest.mark.parametrize(
    ("render", "content"),
    [(render_html, "<script>run()</script>"), (render_markdown, "```\ncode\n```"), (render_markdown, "[a]: b")],
)
def test_file_without_prose_is_rejected(render, content):
    with pytest.raises(UnreadableRecordError, match="no prose"):
        render(content, None)
    assert render(" \n", None) == ""


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(["<{}>", "</{}>"]), st.sampled_from(TAGS[:-1])), min_size=1, max_size=6))
def test_no_sequence_of_mentioned_tags_loses_a_paragraph(tags):
    markdown = "\n\n".join(f"Write {form.format(name)} then word{index}." for index, (form, name) in enumerate(tags))
    text = render_markdown(markdown, None)
    assert all(f"then word{index}." in text for index in range(len(tags)))


@pytest.mark.parametrize("fragment", ["<script>", "<nav><div></nav>", "<![CDATA[", "<!--", "<div hidden ", "<pre>a"])
@pytest.mark.parametrize("render", [render_html, render_markdown])
def test_repeated_tags_take_linear_time(render, fragment):
    start_time = time.process_time()
    assert render("Text. " + fragment * 20_000, None).startswith("Text.")
    assert time.process_time() - start_time < 5
