"""How an error shows what a person typed."""

import pytest

from kachuful_env.support import quoted


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("5²", '"5²"'),
        ("Søren बो", '"Søren बो"'),
        ("a\n\x9b\u202e\ud800", r'"a\n\u009b\u202e\ud800"'),
    ],
)
def test_only_what_cannot_be_seen_is_escaped(text, shown):
    assert quoted(text) == shown
