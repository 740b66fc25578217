"""Any text as LaTeX that pdflatex prints as it stands."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

from glmconsult.render.safe import printable

SPECIALS = {
    **{mark: f"\\{mark}" for mark in "#$%&_{}"},
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}",
    "'": r"\textquotesingle{}", '"': r"\textquotedbl{}", "|": r"\textbar{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "`": r"\textasciigrave{}",
}  # fmt: skip
SIGNS = {
    "−": "-", "≤": r"\leq", "≥": r"\geq", "≠": r"\neq", "≈": r"\approx", "∞": r"\infty", "∝": r"\propto",
    "√": r"\surd", "→": r"\rightarrow", "←": r"\leftarrow", "·": r"\cdot", "′": "'", "ₖ": "_k",
    "λ": r"\lambda", "Λ": r"\Lambda", "ε": r"\varepsilon", "φ": r"\varphi", "ς": r"\varsigma",
    **{
        letter: "\\" + case(unicodedata.name(letter).split()[-1])
        for letters, case in (("αβγδζηθικμνξπρστυχψω", str.lower), ("ΓΔΘΞΠΣΥΦΨΩ", str.title))
        for letter in letters
    },
}  # fmt: skip
REPLACEMENTS = SPECIALS | {sign: f"${code}$" for sign, code in SIGNS.items()}
# A Greek word is taken whole, so that it stays upright text. A lone Greek letter is a symbol.
REPLACED = re.compile(f"[\u0370-\u03ff]{{2,}}|[{re.escape(''.join(REPLACEMENTS))}]")
# LaTeX's own fonts have Latin-1, most of Latin Extended-A, and common punctuation.
FOREIGN = re.compile("[^\x00-\u017f–—‘’‚“”„†‡•…‰‹›€™]|[ĦħĸĿŀŉŦŧſ]")
# Two of these would join into another sign, and a line that starts with one would continue a command.
JOINING = re.compile(r"(?<=-)(?=-)|(?<=,)(?=,)|^(?= *[\[*])")
LONG_WORD = re.compile(r"(?<=[^ ]{12}[_/.:])(?=[^ ]{8})|(?<=[^ ]{64})(?=[^ ])")


def escaped(text: str) -> str:
    pieces = LONG_WORD.split(unicodedata.normalize("NFC", printable(text)))
    replaced = (REPLACED.sub(lambda found: REPLACEMENTS.get(found[0], found[0]), piece) for piece in pieces)
    return JOINING.sub("{}", r"\allowbreak{}".join(replaced))


@cache
def _outline(letter: str) -> str | None:
    """A letter drawn from DejaVu Serif, which comes with matplotlib, at the size of ten points."""
    from matplotlib.font_manager import FontProperties, findfont, get_font
    from matplotlib.path import Path
    from matplotlib.textpath import TextPath, text_to_path

    font = FontProperties(family="DejaVu Serif", size=8.8)
    is_right_to_left = unicodedata.bidirectional(letter) in ("R", "AL")
    if is_right_to_left or not get_font(findfont(font)).get_char_index(ord(letter)):
        return None
    steps, last = [], (0.0, 0.0)
    for values, code in TextPath((0, 0), letter, prop=font).iter_segments() if not letter.isspace() else ():
        numbers = list(values)
        if code == Path.CURVE3:  # PDF has only cubic curves
            pull, end = numbers[:2], numbers[2:]
            numbers = [*((a + 2 * b) / 3 for a, b in zip([*last, *end], pull * 2, strict=True)), *end]
        operator = {Path.MOVETO: "m", Path.LINETO: "l"}.get(code, "c")
        steps.append("h" if code == Path.CLOSEPOLY else " ".join([*(f"{x:.2f}" for x in numbers), operator]))
        last = (numbers[-2], numbers[-1])
    width = text_to_path.get_text_width_height_descent(letter, font, ismath=False)[0]
    box = rf"\makebox[{width:.2f}bp][l]{{\rule{{0pt}}{{7bp}}\pdfliteral{{q {' '.join(steps)} f Q}}}}"
    return rf"\resizebox{{!}}{{0.7em}}{{{box}}}"


def declarations(source: str) -> Iterator[str]:
    """For each letter that LaTeX's fonts lack: its outline, or failing that its code."""
    for letter in sorted(set(FOREIGN.findall(source))):
        code = f"{ord(letter):04X}"
        yield rf"\DeclareUnicodeCharacter{{{code}}}{{{_outline(letter) or f'[U+{code}]'}}}"
