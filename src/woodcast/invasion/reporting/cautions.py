"""The limitations of a study's findings."""

from collections.abc import Iterator

from woodcast.invasion.evaluation.labels import format_percent
from woodcast.invasion.evaluation.lookup import Row, Tables, get_row, select_rows
from woodcast.invasion.models.interface import FINAL_FOLD
from woodcast.invasion.models.registry import FOREST, KEY
from woodcast.messages import format_truncated_list

WEAK_AUC = 0.7
MIN_NATURALIZERS = 20


def list_cautions(tables: Tables) -> Iterator[str]:
    performance = tables["performance"]
    yield from _list_power_cautions(get_row(performance, model=FOREST.name, rule="tuned", validation="cv"))

    if get_row(performance, model=KEY.name):
        yield (
            "A key that was written with these species in mind is not tested by cross-validation: only its "
            "fitted parts are redone in each fold."
        )
    else:
        yield (
            "The key, the modified key and the key with matrix are left out, because the study sets no "
            "`key_files.key`. The published keys are not included in woodcast; anyone who holds them can "
            "type them in."
        )

    external = select_rows(tables["decisions"], validation="external")
    if len(overlapping := external["species"][external["fold"] != FINAL_FOLD].unique()):
        yield (
            f"{len(overlapping)} external species are also training species "
            f"({format_truncated_list(overlapping, 3)}). They are predicted by the fold that held them out, "
            "from the species table's traits. Fisher's tests treat the two sets as independent, which they "
            "are not."
        )

    yield (
        "Rates on training species flatter every fitted model, since it has seen their outcomes. Quote the "
        "cross-validated or external ones."
    )


def _list_power_cautions(tuned: Row) -> Iterator[str]:
    """`tuned` is the tuned forest's cross-validated row of the performance table."""
    undecided_percent = format_percent(1 - tuned["classification_rate"])
    if tuned["auc"] < WEAK_AUC or tuned["auc_low"] <= 0.5:
        assessment = "cannot be told from chance" if tuned["auc_low"] <= 0.5 else "is weak"
        yield (
            f"The forest {assessment} on these data. Keeping the limits leaves {undecided_percent} of "
            "species for further analysis. More species or better predictors would help; other thresholds "
            "only trade one error for another."
        )
    elif tuned["classification_rate"] < 0.5:
        yield (
            f"The tuned rule leaves {undecided_percent} of species for further analysis: {tuned['n']:,} "
            "species at this accuracy cannot show that deciding more would keep the limits. The trade-off "
            "figure shows what looser limits would decide."
        )
    if tuned["naturalizers"] < MIN_NATURALIZERS:
        yield (
            f"Only {tuned['naturalizers']} training species naturalized. That is little evidence on "
            "missed naturalizers, so the tuned rule may accept few plants or none."
        )
