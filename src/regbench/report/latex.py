"""Tables that fit the page of a plain `article`, with users' labels kept as text."""

import re
import unicodedata
from collections.abc import Sequence

from pylatexenc.latexencode import unicode_to_latex

PREAMBLE = "% Needs \\usepackage{booktabs}.\n"
# A tabular cannot break across pages. In \footnotesize, a line holds about this many letters.
LINES, LETTERS = 36, 70
LONGEST_WORD = 8
# The default font encoding lacks these.
NEEDS_T1 = 'ĄąĘęĮįŲųÐðÞþĐđŊŋ«»"'
SPECIAL = {
    "²": r"\textsuperscript{2}", "¹": r"\textsuperscript{1}", "|": r"\textbar{}", "±": r"$\pm$",
    "†": r"$\dagger$", "−": "$-$", "×": r"$\times$",
}  # fmt: skip


class Markup(str):
    """LaTeX that is regbench's own, and needs no wrapping."""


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


def latex_text(text: str) -> str:
    """A long word may break anywhere, so that no label runs out of its column."""
    words = re.split(r"(\s+)", unicodedata.normalize("NFC", text))
    return "".join(
        " "
        if word.isspace()
        else (r"\penalty500{}" * (len(word) > 2 * LONGEST_WORD)).join(map(_letter, word))
        for word in words
    )


def latex_table(
    title: str, headings: Sequence[str], rows: Sequence[Sequence[str]], widths: Sequence[float]
) -> str:
    """`widths`: the columns' shares of the line."""
    shares = [width / sum(widths) * (0.99 - 0.012 * len(widths)) for width in widths]

    def line(cells: Sequence[str]) -> str:
        texts = (cell if isinstance(cell, Markup) else latex_text(cell) for cell in cells)
        boxes = (
            rf"\parbox[t]{{{share:.3f}\linewidth}}{{\raggedright\strut {text}\strut}}"
            for share, text in zip(shares, texts, strict=True)
        )
        return " & ".join(boxes) + " \\\\\n"

    blocks, height = [""], 0
    for row in rows:
        lengths = (0 if isinstance(cell, Markup) else len(cell) for cell in row)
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
