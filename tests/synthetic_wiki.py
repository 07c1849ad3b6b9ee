"""A generated wiki in which every anchor has two senses, and only the surrounding words tell them apart."""

import random
from itertools import product
from xml.sax.saxutils import escape

_WORDS = ["".join(letters) for letters in product("bdfgklmnprt", "aeiou", "lmnrv", "aeiou", "kptx")]
random.Random(0).shuffle(_WORDS)
# The English words make the wiki pass language identification.
_SENTENCE = "There is something about the {} {} {} which they would have thought of with their {} {} {} [[{}|{}]]."

TOPIC_COUNT = 20
TOPIC_WORDS = [_WORDS[start : start + 80] for start in range(0, 80 * TOPIC_COUNT, 80)]
NAMES = [word.capitalize() for word in _WORDS[-TOPIC_COUNT * 10 :]]


def get_title(name, topic):
    return f"{name} (sense {topic % 2})"


def list_names(topic):
    """The topics 2N and 2N + 1 have the same names."""
    return NAMES[topic // 2 * 20 :][:20]


def create_text(topic, name, seed=0):
    words = random.Random(seed).choices(TOPIC_WORDS[topic], k=40)
    return " ".join([*words[:20], name, *words[20:]])


def write_dump(path, page_count=900, extra_pages=()):
    """`extra_pages` are (title, wikitext) pairs."""
    generator, pages = random.Random(0), []
    for index in range(page_count):
        topic = index % TOPIC_COUNT
        sentences = [
            _SENTENCE.format(*generator.choices(TOPIC_WORDS[topic], k=6), get_title(name, topic), name)
            for name in generator.sample(list_names(topic), 14)
        ]
        pages.append((f"Page {index}", " ".join(sentences)))
    elements = []
    for page_id, (title, text) in enumerate([*pages, *extra_pages], 1):
        redirect = f'<redirect title="{text[12:-2]}"/>' if text.startswith("#REDIRECT") else ""
        elements.append(
            f"<page><title>{escape(title)}</title><ns>0</ns><id>{page_id}</id>{redirect}"
            f"<revision><id>{page_id}</id><text>{escape(text)}</text></revision></page>"
        )
    site = "<siteinfo><base>https://wiki.example/wiki/Main</base><case>first-letter</case></siteinfo>"
    path.write_text("\n".join(['<mediawiki version="0.10">', site, *elements, "</mediawiki>"]), encoding="utf-8")
    return path
