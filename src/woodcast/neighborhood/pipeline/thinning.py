"""The thinning stage: the remaining trees' growth and mortality without and with a removal."""

import numpy as np
import pandas as pd

from woodcast.exceptions import InputError
from woodcast.neighborhood.models.crowding_sums import compute_crowding_sums
from woodcast.neighborhood.models.removal import RemovalEffect, predict_removal_effect, sum_effects
from woodcast.neighborhood.models.saved_fit import SavedFit
from woodcast.neighborhood.pipeline.predict import find_stand_neighbors, predict_growth
from woodcast.neighborhood.preprocessing.extensions.thinning import compute_basal_area

# The suffix of each quantity's columns.
_UNITS = {"growth": "_mm", "mortality": ""}

type Effects = dict[str, list[RemovalEffect]]


def _predict_effects(fit: SavedFit, stems: pd.DataFrame, growth: pd.Series) -> Effects:
    """Predict for every stem with a complete neighborhood, removed or not, by quantity."""
    interior = stems[stems["edge_m"] >= fit.radius_m]
    pairs = [
        (
            compute_crowding_sums(subset),
            compute_crowding_sums(subset.drop_neighbors(stems["removed"].to_numpy())),
        )
        for subset in find_stand_neighbors(fit, interior, stems).split_by_species()
    ]
    effects: Effects = {"growth": []} | ({"mortality": []} if fit.mortality else {})
    if not pairs:
        return effects
    sums, thinned_sums = map(pd.concat, zip(*pairs, strict=True))
    for species, response in fit.growth_responses.items():
        rates = growth[stems["species"] == species].dropna().clip(lower=0)
        effects["growth"].append(predict_removal_effect(response, rates, sums, thinned_sums, is_hazard=False))
    for mortality in fit.mortality.values():
        trees = interior[interior["species"].isin(mortality.species)]
        if mortality.response and len(trees):
            rates = pd.Series(mortality.model.predict_hazard(trees, sums.loc[trees.index]), trees.index)
            effects["mortality"].append(
                predict_removal_effect(mortality.response, rates, sums, thinned_sums, is_hazard=True)
            )
    return effects


def _compare_means(effects: Effects, quantity: str, groups: pd.Series) -> pd.DataFrame:
    """Return each group's mean without and with the removal, and their difference with its limits."""
    totals = sum_effects(effects[quantity], groups)
    means = totals[["without", "with", "lower", "upper"]].div(totals["n"], axis=0)
    means = means.clip(upper=1) if quantity == "mortality" else means
    differences = (
        means[["with", "lower", "upper"]].sub(means["without"], axis=0).rename(columns={"with": "difference"})
    )
    return pd.concat(
        [totals[["n", "n_more_open"]].astype(int), means[["without", "with"]], differences], axis=1
    )


def _tabulate_trees(stems: pd.DataFrame, predictions: pd.DataFrame, effects: Effects) -> pd.DataFrame:
    table = predictions[["plot", "tree", "stem", "species", "x_m", "y_m", "dbh_cm"]].assign(
        removed=stems["removed"]
    )
    remaining, open_counts = stems.index[~stems["removed"]].to_series(), []
    for quantity in effects:
        means = _compare_means(effects, quantity, remaining).reindex(stems.index)
        open_counts.append(means["n_more_open"])
        table = table.join(
            means.drop(columns=["n", "n_more_open"]).add_prefix(f"{quantity}_").add_suffix(_UNITS[quantity])
        )
    note = predictions["note"].mask(
        predictions["note"].isna() & table["growth_with_mm"].isna(),
        "the response of its species could not be estimated",
    )
    return table.assign(
        more_open=pd.concat(open_counts, axis=1).max(axis=1).astype("boolean"),
        outside_training_range=predictions["outside_training_range"],
        note=note.mask(stems["removed"], "removed"),
    )


def _tabulate_responses(stems: pd.DataFrame, effects: Effects) -> pd.DataFrame:
    remaining = stems[~stems["removed"]]
    levels = {
        "all": pd.Series("all", remaining.index),
        "species": remaining["species"].astype("str"),
        "plot": remaining["plot"],
    }
    parts = {
        (quantity, level): _compare_means(effects, quantity, groups)
        for quantity in effects
        for level, groups in levels.items()
    }
    table = pd.concat(parts, names=["quantity", "level", "group"]).reset_index()
    changes = table[["difference", "lower", "upper"]].div(table["without"], axis=0)
    return table.join(changes.set_axis(["change", "change_lower", "change_upper"], axis=1)).astype(
        {"group": "str"}
    )


def _tabulate_stands(stems: pd.DataFrame, growth_effects: list[RemovalEffect]) -> pd.DataFrame:
    """Basal-area growth is that of the predicted trees, for each ha of the plot's interior."""
    plots, is_left, basal_areas = stems["plot"], ~stems["removed"], compute_basal_area(stems)
    columns = {
        "stems": 1,
        "stems_removed": stems["removed"],
        "basal_area_without": basal_areas,
        "basal_area_with": basal_areas * is_left,
    }
    table = pd.DataFrame(columns).groupby(plots).sum()
    table.insert(0, "area_ha", stems["plot_area_m2"].groupby(plots).first() / 1e4)
    # From mm of diameter to m2 of basal area for each ha.
    weights = np.pi / 20 * stems["dbh_cm"] / stems["interior_area_m2"]
    whole = sum_effects(growth_effects, plots, weights)
    left = sum_effects(growth_effects, plots[is_left], weights).reindex(whole.index, fill_value=0.0)
    return table.assign(
        stand_growth_without=whole["without"],
        stand_growth_removed=whole["without"] - left["without"],
        stand_growth_with=left["with"],
        lower=left["lower"],
        upper=left["upper"],
    ).reset_index()


def predict_thinning(fit: SavedFit, stems: pd.DataFrame, same_plots: bool) -> dict[str, pd.DataFrame]:
    """Return the tables of the rule `predict_thinning`, for validated `stems` with the column `removed`."""
    if fit.version < 3:
        raise InputError(
            f"This fit has format version {fit.version}, which lacks the responses that thinning needs. Run "
            "the study again."
        )
    predictions = predict_growth(fit, stems, same_plots)
    # No fitted plot has an empty name.
    effects = _predict_effects(fit, stems if same_plots else stems.assign(plot=""), predictions["growth_mm"])
    return {
        "thinning_trees": _tabulate_trees(stems, predictions, effects),
        "thinning_response": _tabulate_responses(stems, effects),
        "thinning_stands": _tabulate_stands(stems, effects["growth"]),
    }
