"""Selects the blocks that form the main content of a web page.

trafilatura locates the article, but its text is not stored: it keeps hidden text and citation numbers, joins adjacent
links into one word, and drops many headings and lists, and most of a page that is no article.
"""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from beam_jobs.readers.documents.html_blocks import Block
from beam_jobs.readers.documents.html_elements import Region

MAX_ARTICLE_TAGS = 30_000
"""trafilatura takes superlinear time, so it does not read a page with more tags."""

_MIN_ARTICLE_CHARACTERS = 400
_MIN_PARAGRAPH_CHARACTERS = 120
_SHORT_ARTICLE_CHARACTERS = 1200
_MIN_SHORT_ARTICLE_FRACTION = 0.3
_MIN_MATCHED_FRACTION = 0.6
_MIN_TRIGRAMS = 4
_MAX_LINK_FRACTION = 0.5
_MAX_ANCHOR_REPEATS = 2
_MAX_GAP_BLOCKS = 3
_MIN_PLAIN_TEXT_FRACTION = 0.9
_MAX_PLACEHOLDER_CHARACTERS = 30
_WORD = re.compile(r"\w+")


def select_visible_blocks(blocks: Sequence[Block], title: str | None, max_region: Region) -> list[Block]:
    """Return the blocks up to `max_region`. Code, boilerplate and hidden text count only on an otherwise empty page."""
    for region in range(max_region, Region.HIDDEN + 1):
        selected = [block for block in blocks if block.region <= region]
        length = _count_characters(block for block in selected if block.text != title)
        # A placeholder such as "Loading" is all that is visible until a script reveals the page.
        if length > _MAX_PLACEHOLDER_CHARACTERS or (length and _count_characters(blocks) < _SHORT_ARTICLE_CHARACTERS):
            break
    prose = [block for block in selected if not block.may_be_code and block.text != title]
    # A plain-text document, such as an RFC, may have one `<pre>` element for each page.
    is_plain_text = (
        _count_characters(block for block in prose if block.is_preformatted)
        >= _count_characters(prose) * _MIN_PLAIN_TEXT_FRACTION
    )
    return selected if is_plain_text else [block for block in selected if not block.may_be_code]


def select_main_blocks(html: str, blocks: list[Block]) -> list[Block]:
    """Return the blocks of the article in `html`. Without an article, return those in `<main>`, or else all."""
    main_blocks = [block for block in blocks if block.is_in_main] or blocks
    has_paragraph = any(len(block.text) >= _MIN_PARAGRAPH_CHARACTERS for block in blocks)
    if not has_paragraph or _count_characters(blocks) < _MIN_ARTICLE_CHARACTERS or html.count("<") > MAX_ARTICLE_TAGS:
        return main_blocks
    article = _select_article_blocks(blocks, _extract_article(html))
    length = _count_characters(article)
    prose_length = _count_characters(filter(_is_unlinked, main_blocks))
    is_excerpt = length < min(_SHORT_ARTICLE_CHARACTERS, _MIN_SHORT_ARTICLE_FRACTION * prose_length)
    return main_blocks if length < _MIN_ARTICLE_CHARACTERS or is_excerpt else article


def _extract_article(html: str) -> str:
    with warnings.catch_warnings(action="ignore"):  # Its downloader, which is not used, warns about PySocks.
        import trafilatura

    return trafilatura.extract(html, fast=True, include_comments=False) or ""


def _select_article_blocks(blocks: list[Block], article: str) -> list[Block]:
    """Return the blocks that occur in `article`, and the headings and short blocks that belong to them."""
    article_trigrams = set(_list_trigrams(article))
    article_lines = {line.strip("- ") for line in re.split(r"[\n|]", article)}
    is_matched = [_is_in_article(block.text, article_trigrams) for block in blocks]
    text_counts = Counter(block.text for block in blocks)
    # Teasers of other articles also match, but they are links, or they repeat.
    anchors = [
        index
        for index, block in enumerate(blocks)
        if is_matched[index] and _is_unlinked(block) and text_counts[block.text] <= _MAX_ANCHOR_REPEATS
    ]
    containers = {blocks[index].container for index in anchors if len(blocks[index].text) >= _MIN_PARAGRAPH_CHARACTERS}
    if not containers:
        return []

    def is_article_line(index: int) -> bool:
        block = blocks[index]
        return is_matched[index] or (_is_unlinked(block) and block.text.partition("\n")[0] in article_lines)

    start, end = anchors[0], anchors[-1] + 1
    while start and (blocks[start - 1].is_heading or is_article_line(start - 1)):
        start -= 1
    while end < len(blocks) and is_article_line(end):
        end += 1
    selected = {*range(start, anchors[0]), *anchors, *range(anchors[-1], end)}
    for previous_anchor, anchor in pairwise(anchors):
        is_short_gap = anchor - previous_anchor - 1 <= _MAX_GAP_BLOCKS
        for index in reversed(range(previous_anchor + 1, anchor)):
            block = blocks[index]
            if (
                is_article_line(index)
                or (block.is_heading and index + 1 in selected)
                or (_is_unlinked(block) and (is_short_gap or block.container in containers))
            ):
                selected.add(index)
    return [blocks[index] for index in sorted(selected)]


def _is_unlinked(block: Block) -> bool:
    return block.link_fraction < _MAX_LINK_FRACTION


def _is_in_article(text: str, article_trigrams: set[tuple[str, ...]]) -> bool:
    trigrams = _list_trigrams(text)
    matched_count = sum(map(article_trigrams.__contains__, trigrams))
    return len(trigrams) >= _MIN_TRIGRAMS and matched_count >= _MIN_MATCHED_FRACTION * len(trigrams)


def _list_trigrams(text: str) -> list[tuple[str, ...]]:
    words = _WORD.findall(text)
    return list(zip(words, words[1:], words[2:], strict=False))


def _count_characters(blocks: Iterable[Block]) -> int:
    return sum(len(block.text) for block in blocks)
