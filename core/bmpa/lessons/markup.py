"""The little Markdown that a lesson's text may hold: bold, italics and formulas.

Everything else, such as HTML, links and images, stays as it was typed.
"""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from html import escape
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


class TextSpan(NamedTuple):
    """A stretch of text in one style, or the LaTeX of one formula."""

    text: str
    bold: bool = False
    italic: bool = False
    is_formula: bool = False


@lru_cache(maxsize=512)
def parse_markup(markup: str) -> tuple[TextSpan, ...]:
    """Return the spans of a text. A line break in the text stays a line break."""
    spans = []
    depths = {"strong": 0, "em": 0}
    (line,) = _parser().parseInline(markup)
    for token in line.children or ():
        if token.tag in depths:
            depths[token.tag] += token.nesting
            continue
        text = "\n" if token.type == "hardbreak" else token.content
        is_formula = token.type.startswith("math_inline")
        if text:
            spans.append(TextSpan(text, depths["strong"] > 0, depths["em"] > 0, is_formula))
    return tuple(spans)


def as_markup(literal: str) -> str:
    """Return the markup that shows a text exactly as it is."""
    return re.sub(r"([\\*_$])", r"\\\1", literal)


def plain_text(markup: str) -> str:
    """Return a text without its styles. A formula is left as its LaTeX."""
    return "".join(span.text for span in parse_markup(markup))


def formulas_in(markup: str) -> list[str]:
    """Return the LaTeX of each formula in a text."""
    return [span.text for span in parse_markup(markup) if span.is_formula]


def markup_to_html(markup: str, formula_html: Callable[[str], str | None]) -> str:
    """Return a text as HTML. `formula_html` turns LaTeX into HTML, or gives None if it cannot."""
    parts = []
    for span in parse_markup(markup):
        if span.is_formula:
            html = formula_html(span.text) or escape(f"${span.text}$")
        else:
            html = escape(span.text).replace("\n", "<br>")
        if span.italic:
            html = f"<i>{html}</i>"
        if span.bold:
            html = f"<b>{html}</b>"
        parts.append(html)
    return "".join(parts)


@cache
def _parser() -> "MarkdownIt":
    # These are imported late, because the window starts without showing a lesson.
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("zero").enable(["emphasis", "escape"])
    # Without spaces and digits beside the dollar signs, "$5 or $6" is not taken for a formula.
    return parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
