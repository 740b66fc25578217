"""Users' text, made unable to act on the terminal or spreadsheet that shows it."""

import re
import unicodedata

# Control characters, line separators, lone surrogates and the marks that reverse the reading direction.
ACTING = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
SPELLINGS = str.maketrans({
    "α": "alpha", "β": "b", "γ": "gamma", "η": "eta", "θ": "theta", "μ": "mu", "ν": "nu", "σ": "sigma",
    "τ": "tau", "π": "pi", "ρ": "rho",
    "φ": "phi", "χ": "chi", "Φ": "Phi", "Σ": "sum", "Δ": "change in ", "√": "sqrt", "²": "^2", "³": "^3",
    "ₖ": "_k", "∝": "~", "∞": "inf", "≈": "~", "≤": "<=", "≥": ">=", "≠": "!=", "±": "+/-", "×": "x",
    "·": "*", "−": "-", "–": "-", "—": "-", "→": "->", "•": "-", "‘": "'", "’": "'", "“": '"', "”": '"',
    "─": "-", "━": "=", "│": "|", "┊": ":", "┼": "+", "●": "o", "◂": "<", "▸": ">", "›": ">", "✓": "ok",
})  # fmt: skip
FORMULA_START = re.compile(r"\s*[=+\-@＝＋－＠]")
PLAIN_NUMBER = re.compile(r"\s*[+-]([0-9.,]+([eE][+-]?[0-9]+)?%?)?\s*")


def printable(text: str) -> str:
    """One line, with each character that would act spelt out, such as \\x1b or \\n."""
    if text.isprintable():
        return text
    return re.sub(ACTING, lambda found: found[0].encode("unicode_escape").decode(), text)


def to_ascii(text: str) -> str:
    """Symbols by their names, letters without their accents, and anything else as its code."""
    if text.isascii():
        return text
    letters = unicodedata.normalize("NFKD", text.translate(SPELLINGS))
    return re.sub("[\u0300-\u036f]", "", letters).encode("ascii", "backslashreplace").decode()


def spreadsheet_text(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    text = printable(text)
    return f"'{text}" if FORMULA_START.match(text) and not PLAIN_NUMBER.fullmatch(text) else text
