"""Writes a report's table as LaTeX that needs no package, and in which users' text stays text."""

import re
import unicodedata
from collections.abc import Sequence

from classics.report.table import Columns

# Rules are booktabs' where that package is loaded.
RULES = "".join(rf"\providecommand{{\{name}rule}}{{\hline}}" for name in ("top", "mid", "bottom"))
GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau phi chi psi omega"
ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)
SPECIAL = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # after a line break, these would start its arguments
    **{character: f"${character}$" for character in "<>|"},
    **{letter: f"$\\{name}$" for letter, name in zip("αβγδεζηθικλμνξπρστφχψω", GREEK.split(), strict=True)},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "±": r"$\pm$",
    "≈": r"$\approx$",
    "×": r"$\times$",
    "−": "$-$",
    "–": "--",
    "…": r"\dots{}",
    "ß": r"\ss{}",
    "ø": r"\o{}",
}


def tables(all_columns: Sequence[Columns], key: str) -> str:
    """Return a `tabular` for each table, under a comment that says how to read them."""
    comment = f"% {escaped(key)}\n" if key else ""
    return comment + "\n".join(_tabular(columns) for columns in all_columns if columns)


def _tabular(columns: Columns) -> str:
    lines = zip(*([heading, *cells] for heading, cells in columns), strict=True)
    heading, *body = (" & ".join(map(escaped, line)) + r" \\" for line in lines)
    opening = rf"\begin{{tabular}}{{l{'r' * (len(columns) - 1)}}}"
    return "\n".join(
        [f"{{{RULES}%", opening, r"\toprule", heading, r"\midrule", *body, r"\bottomrule", "\\end{tabular}}\n"]
    )


def escaped(text: str) -> str:
    """Return text that pdfLaTeX prints as it is. A character that its fonts lack is given by its code point."""
    with_minus = re.sub(r"(?<![^\s(≈])-(?=\d)", "−", unicodedata.normalize("NFC", " ".join(text.split())))
    return "".join(
        _character(each) + "{}" * (each == after == "-")
        for each, after in zip(with_minus, with_minus[1:] + " ", strict=False)
    )


def _character(character: str) -> str:
    if character in SPECIAL or (character.isascii() and character.isprintable()):
        return SPECIAL.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in ACCENTS:
        return f"\\{ACCENTS[marks[0]]}{{{letter}}}"
    return rf"\texttt{{U+{ord(character):04X}}}"
