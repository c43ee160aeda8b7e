"""Detection of totals, means and other summary rows, which would be read as plants."""

import re

import pandas as pd

_TOTAL = r"(?:grand |sub-? ?|overall )?(?:totals?|means?|averages?|median)|summe|gesamt|mittelwert|moyenne"
# Unambiguous anywhere in a table.
_LABEL = re.compile(rf"(?:{_TOTAL}):?", re.IGNORECASE)
# "Acer Total" and "Mean (cm)". Repeated, such text is a name.
_QUALIFIED_LABEL = re.compile(rf".+ (?:total|average|mean):?|(?:{_TOTAL})[ :(].+", re.IGNORECASE)
# These can also be species or plot codes, so they count only in the last rows.
_STATISTIC = re.compile(
    r"(?:sum|avg|count|min(?:imum)?|max(?:imum)?|range|variance|st(?:an)?d?(?:ard)?\.? ?(?:dev|err)\w*|std"
    r"|(?P<short>n|s\.?[de]|sem|cv|var))[.:]?",
    re.IGNORECASE,
)


def find_summary_rows(labels: pd.Series) -> pd.Series:
    """Return the cells of `labels`, a column of identifiers, that mark a summary row."""
    if pd.api.types.is_numeric_dtype(labels):
        return labels[:0]
    texts = labels.astype("str").str.strip()
    counts = texts[texts.str.contains(_TOTAL, case=False)].value_counts()
    summary_texts = [
        text
        for text, count in counts.items()
        # A label in most rows is the value of a column such as "statistic".
        if (_LABEL.fullmatch(text) and count <= len(texts) / 2)
        or (_QUALIFIED_LABEL.fullmatch(text) and count == 1)
    ]
    footer = {}
    for text in texts.tail(20).dropna()[::-1]:
        match = _STATISTIC.fullmatch(text)
        if match and (texts == text).sum() == 1:
            footer[text] = not match["short"]
        elif text in summary_texts:
            footer[text] = True
        elif text:
            break
    return texts[texts.isin([*summary_texts, *(footer if any(footer.values()) else [])])]
