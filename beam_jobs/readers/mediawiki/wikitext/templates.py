"""Replace each template call with the text that it displays, or with `REMOVED_TEXT`."""

import re

import mwparserfromhell
from mwparserfromhell.nodes import Template

from beam_jobs.readers.mediawiki.wikitext.arguments import TemplateArguments
from beam_jobs.readers.mediawiki.wikitext.sentinels import REMOVED_TEXT, SPLIT_POINT
from beam_jobs.readers.mediawiki.wikitext.template_renderers import find_renderer
from beam_jobs.readers.mediawiki.wikitext.unknown_templates import (
    CONTEXT_CHARACTERS,
    is_in_sentence,
    may_display_words,
    render_unknown_template,
)
from beam_jobs.readers.records import UnreadableRecordError

_PARAMETER = re.compile(r"\{\{\{[^{}|]*+\|?([^{}]*+)\}\}\}")
_UNCLOSED_CALL = re.compile(r"[^\n]*+(?:\n\s*+[|*}][^\n]*+)*+")
_PLAIN_LINK_OR_TAG = re.compile(r"\[\[[^\[\]|=<]*+\]\]|</?\w++ ?/?>")
_OPEN_LINK = re.compile(r"\[\[[^\[\]|\n]++$")
_MAX_NAME_LENGTH = 80
_MAX_TITLE_LENGTH = 257

# The cost is estimated in units of about 0.1 µs, not timed, so that every machine rejects the same pages.
_MAX_EXPANSION_COST = 10_000_000
_COST_PER_CALL = 100
_COST_PER_PARSED_NODE = 400


def expand_templates(text: str) -> str:
    if "{{{" in text:
        text = _PARAMETER.sub(r"\1", text)
    # Several times as fast as a pattern with two alternatives.
    segments = text.replace("{{", SPLIT_POINT + "{").replace("}}", SPLIT_POINT + "}").split(SPLIT_POINT)
    output = [segments[0]]
    open_indexes: list[int] = []
    cost = 0
    for segment in segments[1:]:
        if segment[0] == "{":
            open_indexes.append(len(output))
        elif open_indexes:
            start = open_indexes.pop()
            name = output[start].partition("|")[0]
            rendered = ""
            renderer = find_renderer(name[:_MAX_NAME_LENGTH])
            if renderer is None and len(name) < len(output[start]) and may_display_words(name[:_MAX_NAME_LENGTH]):
                # Most nested calls are in an infobox, which is removed with them.
                is_displayed = not open_indexes or find_renderer(
                    output[open_indexes[-1]][:_MAX_NAME_LENGTH].partition("|")[0]
                )
                if is_displayed and is_in_sentence(
                    name, _get_preceding_text(output, start), segment[1:CONTEXT_CHARACTERS]
                ):
                    renderer = render_unknown_template
            if renderer:
                call = "".join(output[start:])
                needs_parser = _has_nested_separators(call)
                cost += _estimate_cost(call, needs_parser)
                if cost > _MAX_EXPANSION_COST:
                    raise UnreadableRecordError(
                        f"the page's templates exceed the expansion limit of {_MAX_EXPANSION_COST:,}"
                    )
                rendered = renderer(_parse_arguments(call, needs_parser))
                rendered = _adjust_to_context(rendered, name, output[start - 1])
            output[start:] = [rendered or REMOVED_TEXT]
        output.append(segment[1:])
    return _strip_unclosed_calls(output, open_indexes)


def _get_preceding_text(output: list[str], index: int) -> str:
    """Return the end of the text before `output[index]`. Adjacent calls leave several short segments."""
    if len(output[index - 1]) >= CONTEXT_CHARACTERS:
        return output[index - 1][-CONTEXT_CHARACTERS:]
    return "".join([segment[-CONTEXT_CHARACTERS:] for segment in output[max(0, index - 5) : index]])[
        -CONTEXT_CHARACTERS:
    ]


def _adjust_to_context(rendered: str, name: str, preceding_text: str) -> str:
    if name == "!" and _OPEN_LINK.search(preceding_text[-_MAX_TITLE_LENGTH:]):
        return "|"
    # Without a space, 1{{frac|1|2}} would become 11/2.
    return " " + rendered if preceding_text[-1:].isdigit() and rendered[:1].isdigit() else rendered


def _strip_unclosed_calls(segments: list[str], open_indexes: list[int]) -> str:
    """Join `segments`, removing the first line of each unclosed call and the argument lines below it."""
    chunks = [
        "".join(segments[start:end]) for start, end in zip([0, *open_indexes], [*open_indexes, None], strict=True)
    ]
    return chunks[0] + "".join(_UNCLOSED_CALL.sub(REMOVED_TEXT, call, count=1) for call in chunks[1:])


def _has_nested_separators(call: str) -> bool:
    """Return whether `call` may have a `|` or `=` inside a link or tag, where it does not separate arguments."""
    if "[[" not in call and "<" not in call:
        return False
    rest = _PLAIN_LINK_OR_TAG.sub("", call)
    return "[[" in rest or "<" in rest


def _estimate_cost(call: str, needs_parser: bool) -> int:
    cost = _COST_PER_CALL + len(call) + 10 * call.count("|")
    if needs_parser:
        # The parser builds a node for each markup character, and scans to the end for each unclosed one.
        opener_count = sum(map(call.count, "[<{"))
        node_count = 1 + opener_count + sum(map(call.count, "|&\n:;*#="))
        cost += node_count * _COST_PER_PARSED_NODE + opener_count * len(call)
    return cost


def _parse_arguments(call: str, needs_parser: bool) -> TemplateArguments:
    function, colon, rest = call.partition(":")
    if colon and "|" not in function:  # As in {{formatnum:48000}}.
        call = f"{function}|{rest}"
    name, *fields = call.split("|")
    arguments = TemplateArguments(name=name.strip())
    if needs_parser:
        parsed = mwparserfromhell.parse("{{" + call + "}}", skip_style_tags=True).nodes[0]
        if isinstance(parsed, Template):
            arguments.update((str(field.name).strip(), str(field.value).strip()) for field in parsed.params)
            return arguments
    position = 0
    for field in fields:
        key, equals, value = field.partition("=")
        if not equals:
            position += 1
            key, value = str(position), field
        arguments[key.strip()] = value.strip()
    return arguments
