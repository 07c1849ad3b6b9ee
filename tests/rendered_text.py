"""The invariants of rendered wikitext, shared by its property test and the fuzzer."""


def assert_valid_rendering(text, links):
    assert all(character >= " " for character in text.replace("\n\n", "")), "a sentinel or line break remains"
    assert not text or all(block and block == block.strip() for block in text.split("\n\n")), "a block is not trimmed"
    previous_end = 0
    for start, end, target in links:
        assert previous_end <= start < end <= len(text), "anchors overlap or are out of order"
        assert text[start:end] == text[start:end].strip(), "an anchor is not trimmed"
        assert target and min(target) >= " ", "a target is empty or contains a sentinel"
        previous_end = end
