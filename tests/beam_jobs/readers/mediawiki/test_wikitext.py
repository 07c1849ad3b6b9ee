import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beam_jobs.readers.mediawiki.wikitext import Site, render_wikitext
from beam_jobs.readers.records import UnreadableRecordError
from tests.rendered_text import assert_valid_rendering


def render_text(wikitext):
    return render_wikitext(wikitext, Site()).text


def render_links(wikitext, site=None):
    rendered = render_wikitext(wikitext, site or Site())
    return [(rendered.text[start:end], target) for start, end, target in rendered.links]


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("{{convert|2400|m|ft}}", "2,400 metres"),
        ("{{Convert|3|to|5|ft|m|abbr=on}}", "3 to 5 ft"),
        ("{{convert|6|ft|2|in|m}}", "6 feet 2 inches"),
        ("{{convert|9|km|mi|0|adj=on|sp=us}}", "9-kilometer"),
        ("{{convert|40|mph}}", "40 miles per hour"),
        ("{{cvt|30|C}}", "30 °C"),
        ("{{ft to m|1}}", "1 foot"),
        ("{{formatnum:1250000}}", "1,250,000"),
        ("{{frac|2|1|4}}", "2 1/4"),
        ("{{val|6.1|e=3|u=K}}", "6.1×10^3 K"),
        ("{{birth date|1781|6|09}}", "9 June 1781"),
        ("{{as of|2011|3|lc=y}}", "as of March 2011"),
        ("{{circa|1500}}", "c. 1500"),
        ("{{lang|fr|''écluse''}}", "écluse"),
        ("{{lang-de|Schleuse}}", "Schleuse"),
        ("{{nihongo|paper|紙|kami}}", "paper (紙, kami)"),
        ("{{nowrap|1=x = {{frac|2}}}}", "x = 1/2"),
        ("{{nowrap|[[Cast iron|iron]] <span id=a>pipe</span>}}", "iron pipe"),
        ("{{HMS|Tern|1927|6}}", "HMS Tern"),
        ("{{chem2|C_{n}H_{2n} }}", "CnH2n"),
        ("the {{some club|Rovers}}", "the Rovers"),
        ("{{some station|Ashby|Kent}}", "Ashby"),
        ("{{some link|Ashby (Kent)|Ashby Town}}", "Ashby Town"),
        ("{{some script|grc|λόγος}}", "λόγος"),
        ("{{some name|Ann|Blake}}", "Ann Blake"),
        ("{{some style|#ff0000|12px|text=red words}}", "red words"),
        ("{{some season|1974}}", "1974"),
        ("{{nowrap|{{some bars|x}}}}", "x"),
        ("{{RV|Petrel}}", "RV Petrel"),
        ("{{HK$|4000}}", "HK$4,000"),
        ("{{PMID|123}}", "PMID 123"),
        ("in {{harvcoltxt|Blake|1999}}", "in Blake (1999)"),
        ("{{val|5|to|7|u=mm}}", "5 to 7 mm"),
        ("1{{frac|1|2}}", "1 1/2"),
        ("[[Gear pump{{!}}a pump]]", "a pump"),
    ],
)
def test_inline_templates_render_their_text(call, expected):
    assert render_text(f"Say {call} here.") == f"Say {expected} here."


@pytest.mark.parametrize(
    ("wikitext", "text"),
    [
        ("Tin<ref name='a/b'>Book</ref> melts.<REF name=c /> Soon <ref>{{x</ref>.", "Tin melts. Soon."),
        ("Tin melts.<ref>Never closed\nLead too.", "Tin melts. Lead too."),
        ("Tin\n<!-- a\nnote -->\nmelts.<!-- never closed", "Tin melts."),
        ("{{Infobox\n| a = ''x'''s {{b|c}}\n|}}\nTin melts.{{cn}}", "Tin melts."),
        ("{{Infobox\n| a = 1}\n\n| b = 2\nTin melts.", "Tin melts."),
        ("A\n{|\n|x {{y|}}\n{|\n|in\n|}\nout\n|}\nB", "A\n\nB"),
        ("A\n{|\n|x\n{{end}}\nB", "A\n\nB"),
        ("A\n{| class=x\n|cell\nmore\n\nB", "A\n\nB"),
        ("A\n{{start}}\n|-\n| x\n! y\n|}\nB", "A\n\nB"),
        ("A<table><tr><td>x</td></tr></table>B", "A\n\nB"),
        ("[[Image:a.jpg|left|A [[b|c]] and [http://example.org d]]]Tin[[Category:E]] [[de:Zinn]]", "Tin"),
        ("<gallery>\na.jpg|b\n</gallery>__NOTOC__Tin", "Tin"),
        ("See [https://example.org the list] [https://example.org].", "See the list."),
        ("a<br/>b <q>c</q> H<sub>2</sub>O 10<sup>3</sup>, 1 < 2 > 0", 'a b "c" H2O 10^3, 1 < 2 > 0'),
        ("R&amp;D&nbsp;&ndash;&#x20AC; &amp;lt; &notaname;", "R&D –€ &lt; &notaname;"),
        ("Type <nowiki>[[a]] {{b}} <!--</nowiki> now", "Type [[a]] {{b}} <!-- now"),
        ("''Tern'''s mast and '''Ann''''s '''''hat'''''", "Tern's mast and Ann's hat"),
        ("Let <math>x</math> be <math>\\frac{{a}}{b}</math>.", "Let x be."),
        ("Ouse ({{IPAc-en|u|z}}; {{respell|OOZ}}) flows.", "Ouse flows."),
        ("Ann (pronounced {{IPA-fr|an}}; born 1901) sang.", "Ann (born 1901) sang."),
        ("Ann ([[French language|French]]: {{IPA-fr|an}}), a singer", "Ann, a singer"),
        ("Ann ({{IPAc-en|a|n}}; 1901 (baptised) – 1980) sang.", "Ann (1901 (baptised) – 1980) sang."),
        ("Tin <ref>a</ref> , lead <ref>b</ref>. And . . . so", "Tin, lead. And . . . so"),
        ("It cost £5 (£{{inflation|UK|5|1900}} in {{CURRENTYEAR}}).", "It cost £5."),
        ("{{some person|Ann Blake}} sang.\n* {{some link|Lobe pump}}", "Ann Blake sang.\n\nLobe pump"),
        ("{{some hatnote|Other tins}}\n{{some hatnote|Tin cans}} Tin melts.", "Tin melts."),
        ("Tin{{some source|Blake}} melts. {{some source|Blake}} Lead too.", "Tin melts. Lead too."),
        ("Many {{some doubt|March 2011}} say {{some doubt|this|date=2011}} so.", "Many say so."),
        ("* {{some flag|Spain}} [[Madrid]] has {{some quotient|26|5}} wins", "Madrid has wins"),
        ("Call f() (twice; or not).", "Call f() (twice; or not)."),
    ],
)
def test_markup_is_removed_and_punctuation_repaired(wikitext, text):
    assert render_text(wikitext) == text


def test_blocks_are_separated_by_blank_lines():
    wikitext = "One\nline.\n== Uses ==\n* cans\n*# lids\nSo:{{quote|text=Tin lasts.}}\n== Empty ==\n{{box}}"
    assert render_text(wikitext).split("\n\n") == ["One line.", "Uses", "cans", "lids", "So:", "Tin lasts."]


def test_appendices_are_removed_unless_ambiguous_title_heads_paragraph():
    springs = "The river rises from several springs on the chalk, which join below the village."
    wikitext = (
        f"Lead.\n==Sources==\n{springs}\n==See also==\n*a\n===More===\nb\n==Mouth==\nWide.\n"
        "==Notes==\n*c\n== Notes and references ==\nd\n==External Links==\n*e"
    )
    assert render_text(wikitext).split("\n\n") == ["Lead.", "Sources", springs, "Mouth", "Wide."]


@pytest.mark.parametrize(
    ("wikitext", "links"),
    [
        ("𝄞 [[lock gate]]s, [[weir]]'s", [("lock gates", "Lock gate"), ("weir", "Weir")]),
        ("[[ox]]<nowiki/>en ''[[Kite]]''s", [("ox", "Ox"), ("Kite", "Kite")]),
        ("a[[ cast_iron#Grey | ''grey'' iron ]] b", [("grey iron", "Cast iron")]),
        ("[[R&amp;D]] [[caf%C3%A9|inn]] [[ß]]", [("R&D", "R&D"), ("inn", "Café"), ("ß", "ß")]),
        ("[[Alien: Isolation]] [[:tin]]", [("Alien: Isolation", "Alien: Isolation"), ("tin", "Tin")]),
        ("{{quote|Mind the [[cam|lobe]].}} {{ill|Wehr|de}}", [("lobe", "Cam"), ("Wehr", "Wehr")]),
        ("]] [[broken [[tin]]", [("tin", "Tin")]),
    ],
)
def test_links_have_anchors_and_normalized_targets(wikitext, links):
    assert render_links(wikitext) == links


def test_non_article_links_render_only_label():
    rendered = render_wikitext("[[#Uses|a]] [[wikt:b]] [[:fr:X|c]] [[:Category:X|d]] [[Help:X|e]]", Site())
    assert rendered == ("a b c d e", [])


def test_site_determines_namespaces_and_title_case():
    site = Site(namespaces={"datei": 6, "portal": 100}, capitalizes_titles=False)
    assert render_wikitext("[[Datei:x|mini|y]][[Portal:z|See]] [[iPod]]", site) == ("See iPod", [(4, 8, "iPod")])


def test_unclosed_templates_do_not_affect_other_paragraphs():
    assert render_text("Wool felts.\n\n" + "{{a|" * 30_000 + "\n\nSilk too.") == "Wool felts.\n\nSilk too."


@pytest.mark.parametrize(
    ("fragment", "reason"), [("ten letters", "characters"), ("<", "tags"), ("{{nobr|a}}", "templates")]
)
def test_page_over_limit_is_rejected(fragment, reason):
    with pytest.raises(UnreadableRecordError, match=reason):
        render_wikitext(fragment * 200_001, Site())


def test_expensive_call_is_rejected_before_parsing():
    with pytest.raises(UnreadableRecordError, match="expansion limit"):
        render_wikitext("{{nowrap|" + "<b a=[[" * 5000 + "}}", Site())


WORDS = st.text("abcé𝄞語", min_size=1, max_size=6)
NOISE = st.sampled_from(["", "<ref>[[r]]</ref>", "{{efn|[[y]]}}", "&amp;", "  ", "\n* ", "\n\n", "({{x}})"])


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(NOISE, WORDS, WORDS, st.sampled_from(["", "s"])), max_size=8))
def test_link_offsets_match_anchors_among_other_markup(parts):
    wikitext = "".join(f"{noise} w [[T{target}|{label}]]{trail} " for noise, target, label, trail in parts)
    assert render_links(wikitext) == [(label + trail, f"T{target}") for _, target, label, trail in parts]


MARKUP = st.sampled_from([
    "[[", "]]", "[[a]]", "[[a|", "[", "]", "|", "{{", "}}", "{{x}}", "{{nobr|", "{{convert|", "{{quote|",
    "<br>", "<p>", "<nowiki/>", "<ref>", "</ref>", "\n", "\n*", "\n==", "\n{|", "\n|}", " ", "&nbsp;", "''",
    "&#91;", "&#1;", "\x02", "(", ")", ",", ":", "#", "b", "𝄞", "File:", "[http://a ",
])  # fmt: skip


@settings(derandomize=True, deadline=None, max_examples=1000)
@given(st.lists(MARKUP, max_size=25).map("".join))
def test_arbitrary_markup_renders_trimmed_blocks_and_ordered_anchors(wikitext):
    text, links = render_wikitext(wikitext, Site())
    assert_valid_rendering(text, links)
    assert all(link.target.isprintable() for link in links)
