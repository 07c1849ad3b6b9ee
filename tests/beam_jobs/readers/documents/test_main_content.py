import random

import pytest

from beam_jobs.readers.documents.markup import extract_html_title, render_html

WORDS = ["gear", "pump", "moves", "oil", "between", "the", "valve", "and", "a", "boiler", "with", "steam", "pressure"]
PARAGRAPHS = [" ".join(random.Random(seed).choices(WORDS, k=70)).capitalize() + "." for seed in range(5)]


def render_page(html):
    return render_html(html, extract_html_title(html))


@pytest.mark.parametrize(
    "element",
    [
        '<div role="dialog"><p>We store cookies.</p><button>Accept</button></div>',
        '<div class="site-cookie-banner is-open">We store cookies.</div>',
        '<div id="cookies"><p>We store cookies.</p><div><button>Accept all</button></div></div>',
        '<section aria-label="Cookie consent">We store cookies. <a href="#">Got it!</a></section>',
        '<div class="modal fade">Subscribe.</div>',
        '<div class="footer-wrapper">All rights reserved.</div>',
        "<footer><p>All rights reserved.</p></footer>",
        '<div id="footer">All rights reserved.</div>',
        '<p style="color: red; DISPLAY: none">Thank you.</p>',
        '<div class="d-none"><p>Thank you.</p></div>',
        '<a class="sr-only" href="#a">Skip to content</a>',
    ],
)
def test_boilerplate_and_hidden_text_are_omitted(element):
    assert render_page(f"<p>Before.</p>{element}<p>After.</p>") == "Before.\n\nAfter."


@pytest.mark.parametrize(
    "page",
    [
        '<body class="cookie-banner-open"><p>{}</p>',
        '<div class="has-cookie-banner"><p>{}</p></div><footer>Contact</footer>',
        '<div class="page cookie-consent-given"><p>{}</p></div><footer>Contact</footer>',
        '<div class="has-cookies"><p>{}</p><div id="consent"><button>Accept</button></div></div>',
        '<div aria-hidden="true"><p>{}</p></div><dialog>Accept cookies</dialog>',
        '<div style="display:none"><main><p>{}</p></main></div><p>Loading</p>',
        '<div style="visibility:hidden"><p>{}</p></div>',
        '<section id="cookies" class="hidden md:block"><p>{}</p></section><footer>Contact</footer>',
        "<footer><p>{}</p></footer>",
        '<div hidden id="S:0"><p>{}</p></div>',
    ],
)
def test_wrapper_of_the_content_does_not_hide_it(page):
    assert render_page(page.format("Bake the cookies.")) == "Bake the cookies."


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<a href="/1">gear pumps</a><a href="/2">valves</a>', "gear pumps\nvalves"),
        ('<span class="tag">gear pumps</span><span class="tag">valves</span>', "gear pumps\nvalves"),
        ("<span>Posted today</span><span>Pumps</span>", "Posted today\nPumps"),
        ("<span>gear pu</span><span>mps</span> <b>T</b><i>he</i>", "gear pumps The"),
        ('gear<img src="a.png">pump', "gear pump"),
        ('stroke<sup><a href="#1">1</a>,<a href="#2">2</a></sup>, pain<a href="#3"><sup>3</sup></a>.', "stroke, pain."),
        ("10<sup>-3</sup> m<sup>2</sup> of H<sub>2</sub>O on the 4<sup>th</sup>", "10⁻³ m² of H2O on the 4th"),
        ('Traps<a href="#traps">¶</a>', "Traps"),
        ('Mass <math><mi>m</mi></math><span class="katex-html">m</span> falls', "Mass m falls"),
        ('A <span style="display:none">secret </span>pump', "A pump"),
    ],
)
def test_inline_elements_leave_whole_words(html, expected):
    assert render_page(f"<p>{html}</p>") == expected


def test_article_keeps_its_structure_and_loses_its_surroundings():
    html = f"""<title>Gear pumps | Pump News</title>
        <div class="top"><a href="/">Home</a> <a href="/a">About us</a><p>The best news about pumps.</p></div>
        <article><h1>Gear pumps</h1><p>{PARAGRAPHS[0]}</p><h2>Parts</h2><ul><li>Casing<li>Idler gear</ul>
        <p>{PARAGRAPHS[1]}</p><p>{PARAGRAPHS[2]}</p><p>{PARAGRAPHS[3]}</p></article>
        <div class="sidebar"><h3>Newsletter</h3><p>Subscribe today and receive our offers every week.</p></div>
        <div id="comments"><p>{PARAGRAPHS[4]}</p></div>"""
    expected = ["Gear pumps", PARAGRAPHS[0], "Parts", "Casing", "Idler gear", *PARAGRAPHS[1:4]]
    assert render_page(html).split("\n\n") == expected


def test_page_without_an_article_keeps_its_text():
    names = [f"Gear pump model {number}" for number in range(40)]
    cards = "".join(f'<div><h3><a href="/{name}">{name}</a></h3><p>In stock</p></div>' for name in names)
    blocks = render_page(f"<nav>Home</nav><p>{PARAGRAPHS[0]}</p>{cards}").split("\n\n")
    assert blocks == [PARAGRAPHS[0], *(text for name in names for text in (name, "In stock"))]
