import pytest
from hypothesis import given
from hypothesis import strategies as st

from ce_models.text.characters import collapse_white_space, normalize_text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a \u00a0\r\n b", "a b"),
        ("a\r\n \r\nb", "a\nb"),
        ("a\r\rb", "a\nb"),
        ("“a\u00adb”\u2011’", '"ab"-\''),
        ("", ""),
    ],
)
def test_normalize_text_unifies_whitespace_and_punctuation(text, expected):
    assert normalize_text(text)[0] == expected


@given(st.lists(st.text("ab  \n\u00a0\x1c\U0001f600", max_size=5), max_size=5))
def test_collapse_white_space_matches_split_and_join(texts):
    assert collapse_white_space(texts) == [" ".join(text.split()) for text in texts]
