"""Classifies HTML elements by their tag and attributes."""

import re
from collections.abc import Mapping
from enum import IntEnum
from functools import lru_cache

BLOCK_TAGS = frozenset(
    {"p", "div", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "ul", "ol", "li", "dl", "dt", "dd", "blockquote"}
    | {"table", "caption", "tr", "td", "th", "article", "section", "aside", "header", "footer", "main", "nav"}
    | {"figure", "figcaption", "address", "details", "summary", "form", "fieldset", "legend", "button", "pre"}
    | {"body", "center", "dialog", "menu", "hgroup", "search", "option"}
)
HEADING_TAGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})


class Region(IntEnum):
    """The part of a page that an element belongs to. A nested element cannot lower the value."""

    CONTENT = 0
    BOILERPLATE = 1
    HIDDEN = 2


_PAGE_TAGS = ("html", "body", "main")
_BOILERPLATE_TAGS = frozenset({"footer", "dialog", "menu", "search"})
_BOILERPLATE_ROLES = frozenset({"dialog", "alertdialog", "navigation", "contentinfo", "search", "menu", "menubar"})
# "cookie" alone also names recipes, and the sections of a privacy policy.
_BOILERPLATE_NAME = re.compile(
    r"(?<![\w-])(?!(?:has|with|no|is|show)[-_])[\w-]{0,40}?(?:"
    r"(?:cookies?|gdpr|consent)[-_]?(?:banner|bar|consent|dialog|modal|notice|notification|overlay|popup|law-info)"
    # A class such as "cookie-consent-given" is the state of the page's wrapper.
    r"(?![-_](?:accepted|given|granted|closed|dismissed|enabled|pending|set)\b)"
    r"|onetrust|cookiebot|didomi|usercentrics|qc-cmp|cc-window|skip-?(?:link|to|nav))"
    r"|(?<!\S)(?:(?:site|page|global|main)[-_]?)?"
    r"(?:footer(?:[-_]{1,2}(?:wrap(?:per)?|inner|container|bottom|links))?|breadcrumbs?|navbar|modal)(?!\S)",
    re.IGNORECASE,
)
_CONSENT_NAME = re.compile(r"cookie|consent|gdpr", re.IGNORECASE)
_CONSENT_LABEL = re.compile(
    r"\s*+(?:(?:yes,? )?(?:I )?(?:accept|agree|allow|understand|reject|decline)(?: all)?(?: cookies| (?:and|&) \w+)?"
    r"|ok(?:ay)?|(?:ok,? )?got it|dismiss)[.!]?\s*+",
    re.IGNORECASE,
)
_HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_HIDING_CLASSES = frozenset(
    {"sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "mw-editsection", "katex-html"}
    | {"material-icons", "material-symbols-outlined"}
)
_CONDITIONALLY_HIDING_CLASSES = frozenset({"hidden", "d-none", "is-hidden"})
_RESPONSIVE_DISPLAY = re.compile(r":(?:block|flex|grid|inline|table)|d-(?:sm|md|lg|xl)-(?!none)")
_SEPARATE_ITEM_STYLE = re.compile(r"display\s*:\s*(?:block|flex|list-item)", re.IGNORECASE)
_SEPARATE_ITEM_CLASS = re.compile(r"(?<![a-z])(?:tag|badge|chip|pill|label|btn|button|block)(?![a-z])", re.IGNORECASE)


def is_never_rendered(tag: str, attributes: Mapping[str, str]) -> bool:
    if "hidden" in attributes:
        # Scripts reveal a hidden page after loading, and browsers reveal "until-found" sections on search.
        is_streamed = attributes.get("id", "").startswith("S:")  # React sends late content in such an element.
        return tag not in _PAGE_TAGS and attributes["hidden"] != "until-found" and not is_streamed
    return "data-footnote-ref" in attributes or "data-footnote-backref" in attributes


def classify_region(tag: str, attributes: Mapping[str, str]) -> Region:
    if attributes and tag not in _PAGE_TAGS:
        classes = attributes.get("class", "")
        # A hidden MathML element is the only text of a formula that is displayed as an image.
        is_hidden = _HIDING_STYLE.search(attributes.get("style", "")) and "mathml" not in classes
        # On other elements, `aria-hidden` marks visible text, such as the whole page behind an open dialog.
        if is_hidden or (tag in ("a", "i") and attributes.get("aria-hidden") == "true"):
            return Region.HIDDEN
        if region := _classify_names(classes, attributes.get("id", "") if tag not in HEADING_TAGS else ""):
            return region
        if attributes.get("role") in _BOILERPLATE_ROLES or attributes.get("aria-modal") == "true":
            return Region.BOILERPLATE
    return Region.BOILERPLATE if tag in _BOILERPLATE_TAGS else Region.CONTENT


def has_consent_name(attributes: Mapping[str, str]) -> bool:
    return any(_CONSENT_NAME.search(attributes.get(name, "")) for name in ("class", "id", "aria-label"))


def is_consent_label(text: str) -> bool:
    """Return whether `text`, the label of a button or link, answers a cookie dialog."""
    return _CONSENT_LABEL.fullmatch(text) is not None


def is_main_landmark(tag: str, attributes: Mapping[str, str]) -> bool:
    return tag == "main" or (bool(attributes) and attributes.get("role") == "main")


def is_separate_item(tag: str, attributes: Mapping[str, str]) -> bool:
    """Return whether the inline element is displayed apart from an adjacent one, even without whitespace."""
    return tag in ("label", "time") or bool(
        _SEPARATE_ITEM_CLASS.search(attributes.get("class", ""))
        or _SEPARATE_ITEM_STYLE.search(attributes.get("style", ""))
    )


@lru_cache(maxsize=4096)
def _classify_names(classes: str, element_id: str) -> Region:
    names = classes.split()
    if not _HIDING_CLASSES.isdisjoint(names) or not (
        _CONDITIONALLY_HIDING_CLASSES.isdisjoint(names) or _RESPONSIVE_DISPLAY.search(classes)
    ):
        return Region.HIDDEN
    return Region.BOILERPLATE if _BOILERPLATE_NAME.search(f"{classes} {element_id}") else Region.CONTENT
