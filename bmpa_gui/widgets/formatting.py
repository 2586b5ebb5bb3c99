"""Numbers and the names of examples, as the charts of a step show them."""

import math

_SMALLEST_PLAIN = 1e-3  # Numbers outside this range get an exponent.
_LARGEST_PLAIN = 1e5
_ROUNDS_TO_A_HUNDREDTH = 0.00995
_ROUNDS_TO_A_TENTH = 0.0995


def example_name(example: int) -> str:
    """Return the name of the example with this id, such as "#1,204". Names count from 1."""
    return f"#{example + 1:,}"


def number_text(value: float) -> str:
    """Return a number with two or three significant digits and a real minus sign."""
    return _rounded(value).replace("-", "−")


def number_latex(value: float) -> str:
    """Return the same as `number_text`, in LaTeX."""
    digits, _, exponent = _rounded(abs(value)).partition("e")
    latex = rf"{digits} \cdot 10^{{{exponent}}}" if exponent else digits
    if value < 0:
        return r"\text{−}" + latex  # A plain "-" would be spaced as a subtraction.
    return latex


def _rounded(value: float) -> str:
    size = abs(value)
    if size == 0:
        return "0"
    if not math.isfinite(value):
        return str(value)
    if not _SMALLEST_PLAIN <= size < _LARGEST_PLAIN:
        digits, exponent = f"{value:.1e}".split("e")
        return f"{digits}e{int(exponent)}"
    if size < _ROUNDS_TO_A_HUNDREDTH:
        return f"{value:.4f}"
    if size < _ROUNDS_TO_A_TENTH:
        return f"{value:.3f}"
    if size < 100:
        return f"{value:.2f}"
    return f"{value:.0f}"
