"""Tables for `_repr_html_`, which is how Jupyter shows an object."""

from collections.abc import Iterable
from html import escape


def html_table(caption: str, headings: Iterable[object], rows: Iterable[Iterable[object]]) -> str:
    """None is an empty cell."""

    def line(tag: str, cells: Iterable[object]) -> str:
        texts = ("" if cell is None else escape(str(cell)) for cell in cells)
        return f"<tr>{''.join(f'<{tag}>{text}</{tag}>' for text in texts)}</tr>"

    # The classes keep a name with two dollar signs from being typeset as mathematics.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(caption)}</p><table>'
        f"<thead>{line('th', headings)}</thead>"
        f"<tbody>{''.join(line('td', row) for row in rows)}</tbody></table></div>"
    )
