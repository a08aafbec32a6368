"""Tables that fit the page of a plain `article`, with users' labels kept as text."""

import unicodedata
from collections.abc import Sequence
from functools import cache

from pylatexenc.latexencode import unicode_to_latex

PREAMBLE = "% Needs \\usepackage{booktabs}.\n"
# A tabular cannot break across pages. In \footnotesize, a line holds about this many letters.
LINES, LETTERS = 36, 80
NARROW = "abcdeghknopqsuvxyz0123456789[]/"
# The default font encoding lacks these.
NEEDS_T1 = 'ĄąĘęĮįŲųÐðÞþĐđŊŋ«»"'
SPECIAL = {
    "²": r"\textsuperscript{2}", "¹": r"\textsuperscript{1}", "|": r"\textbar{}", "±": r"$\pm$",
    "†": r"$\dagger$", "−": "$-$", "×": r"$\times$",
}  # fmt: skip


class Markup(str):
    """LaTeX that is regbench's own, and needs no wrapping."""


@cache
def _letter(letter: str) -> str:
    if not letter.isprintable():
        return "?"
    if letter in SPECIAL:
        return SPECIAL[letter]
    # Other scripts need packages that the user's document may lack; other accents are dropped.
    if not (letter < "\u0180" or "Α" <= letter <= "ω" or letter in "–—") or letter in "ĦħĸŦŧŉ¬¦":
        letter = unicodedata.normalize("NFKD", letter)[0]
        return unicode_to_latex(letter) if letter.isascii() else "?"
    code = unicode_to_latex(letter, unknown_char_policy=lambda _: "?", unknown_char_warning=False)
    return rf"{{\fontencoding{{T1}}\selectfont{code}}}" if letter in NEEDS_T1 else code


def _length(text: str) -> float:
    """In letters of average width, and rather more than less."""
    return sum(0.7 if c in "fijlrt.,:;-() " else 1.15 if c in NARROW else 2.1 for c in text)


def latex_text(text: str, room: float = LETTERS) -> str:
    """A word that is longer than `room` may break anywhere."""
    words = unicodedata.normalize("NFC", text).split()
    return " ".join(
        (r"\penalty500{}" * (_length(word) > room)).join(map(_letter, word)) for word in words
    )


def latex_table(
    title: str, headings: Sequence[str], rows: Sequence[Sequence[str]], widths: Sequence[float]
) -> str:
    """`widths`: the columns' shares of the line."""
    shares = [width / sum(widths) * (0.99 - 0.012 * len(widths)) for width in widths]

    def line(cells: Sequence[str]) -> str:
        texts = (
            cell if isinstance(cell, Markup) else latex_text(cell, LETTERS * share)
            for cell, share in zip(cells, shares, strict=True)
        )
        boxes = (
            rf"\parbox[t]{{{share:.3f}\linewidth}}{{\raggedright\strut {text}\strut}}"
            for share, text in zip(shares, texts, strict=True)
        )
        return " & ".join(boxes) + " \\\\\n"

    blocks, height = [""], 0
    for row in rows:
        lengths = (0 if isinstance(cell, Markup) else 1.15 * _length(cell) for cell in row)
        lines = 1 + int(max(n / (LETTERS * s) for n, s in zip(lengths, shares, strict=True)))
        if height + lines > LINES:
            blocks, height = [*blocks, ""], 0
        blocks[-1], height = blocks[-1] + line(row), height + lines
    return "".join(
        f"\\par\\medskip{{\\raggedright {latex_text(title)}\\par}}"
        "\\nopagebreak\\smallskip\\noindent\n"
        f"{{\\footnotesize\\setlength{{\\tabcolsep}}{{0.006\\linewidth}}"
        f"\\begin{{tabular}}{{{'l' * len(widths)}}}\n\\toprule\n{line(headings)}\\midrule\n"
        f"{block}\\bottomrule\n\\end{{tabular}}}}\n"
        for block in blocks
        if block
    )


def latex_note(text: str) -> str:
    return f"\\par\\smallskip{{\\footnotesize\\raggedright {latex_text(text)}\\par}}\n"
