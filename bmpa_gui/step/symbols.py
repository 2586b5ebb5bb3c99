"""The symbols of the Step page's formulas, and what each one highlights.

In a formula a symbol is written in angle brackets, as in "⟨m⟩ = ⟨f_y⟩ - ⟨f_r⟩". It is typeset in
a colour of its own, by which its glyphs are found again in the SVG.
"""

import re
from enum import Enum, auto
from typing import NamedTuple


class Target(Enum):
    """Something on the page that a symbol stands for."""

    MODEL = auto()
    EXAMPLE = auto()
    STORED = auto()
    REMOVED = auto()
    REMAINING = auto()
    KERNEL_OF_EXAMPLE = auto()
    KERNEL_OF_REMOVED = auto()
    KERNEL_OF_REMAINING = auto()
    SCORES = auto()
    TRUE_SCORE = auto()
    RIVAL_SCORE = auto()
    MARGIN = auto()
    LOSS = auto()
    UPDATE = auto()
    SHARES = auto()
    DROP_ERROR = auto()
    PROJECTION_ERROR = auto()


class Symbol(NamedTuple):
    """A part of a formula that can be pointed at."""

    latex: str
    meaning: str
    target: Target

    @property
    def colour(self) -> str:
        """The colour that it is typeset in. It is replaced before anything is painted."""
        return f"#0204{SYMBOLS.index(self):02x}"


SYMBOLS = (
    Symbol("f_s", "the score of class s", Target.SCORES),
    Symbol("x", "this step's example", Target.EXAMPLE),
    Symbol(r"\Sigma_i", "the sum over all stored examples i", Target.STORED),
    Symbol("a_{is}", "the weight of example i for class s", Target.STORED),
    Symbol("k", "the kernel: how alike two examples are", Target.KERNEL_OF_EXAMPLE),
    Symbol("x_i", "a stored example", Target.STORED),
    Symbol("w_s", "the weights of class s, one for each feature", Target.MODEL),
    Symbol("m", "the margin: the true class's lead", Target.MARGIN),
    Symbol("f_y", "the score of the true class y", Target.TRUE_SCORE),
    Symbol("f_r", "the score of the rival r, the best other class", Target.RIVAL_SCORE),
    Symbol(r"\ell", "the loss: how far the margin is short of 1", Target.LOSS),
    Symbol(r"\tau", "the step: the weight that this example gets", Target.UPDATE),
    Symbol("C", "the cap: the largest step allowed", Target.UPDATE),
    Symbol("k(x, x)", "the kernel of this example with itself", Target.EXAMPLE),
    Symbol("q", "the number of the removed example", Target.REMOVED),
    Symbol("a_q", "the weights of the removed example q", Target.REMOVED),
    Symbol("k(x_q, x)", "how alike the removed example and any x are", Target.DROP_ERROR),
    Symbol(r"e_{\text{drop}}", "how far dropping moves the model", Target.DROP_ERROR),
    Symbol(r"\|a_q\|", "the size (norm) of the removed weights", Target.REMOVED),
    Symbol("k_{qq}", "the kernel of the removed example with itself", Target.REMOVED),
    Symbol("a_i", "the weights of a remaining example i", Target.REMAINING),
    Symbol(r"\beta_i", "the share of the removed weights that i gets", Target.SHARES),
    Symbol(r"\beta", "the shares of all remaining examples", Target.SHARES),
    Symbol("K", "how alike the remaining examples are, in pairs", Target.KERNEL_OF_REMAINING),
    Symbol("k_q", "how alike each remaining example is to q", Target.KERNEL_OF_REMOVED),
    Symbol("e", "the error: how far projecting moves the model", Target.PROJECTION_ERROR),
)
_BY_LATEX = {symbol.latex: symbol for symbol in SYMBOLS}
_BRACKETED = re.compile("⟨(.+?)⟩")


def symbols_in(formula: str) -> list[Symbol]:
    """Return the symbols of a formula, in order."""
    return [_BY_LATEX[latex] for latex in _BRACKETED.findall(formula)]


def coloured_latex(formula: str) -> str:
    """Return a formula as LaTeX in which each symbol has its own colour."""

    def coloured(match: re.Match[str]) -> str:
        symbol = _BY_LATEX[match[1]]
        return rf"{{\color{{{symbol.colour}}}{symbol.latex}}}"

    return _BRACKETED.sub(coloured, formula)
