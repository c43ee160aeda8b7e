"""Scores of every method on trees that no fit has seen."""

import numpy as np
import pandas as pd

from woodcast.neighborhood.evaluation.metrics import compute_r_squared
from woodcast.neighborhood.evaluation.results import StudyResults
from woodcast.neighborhood.models.registry import BASELINE_METHOD, METHOD_LABELS
from woodcast.neighborhood.models.scales import transform_growth
from woodcast.neighborhood.preprocessing.columns import list_covariate_columns

_EXTRAPOLATION_COLUMNS = [
    "species",
    "trees",
    "method",
    "n",
    "plots",
    "r2_plots_left_out",
    "r2_in_splits",
    "bias_mm",
]


def tabulate_performance(results: StudyResults) -> pd.DataFrame:
    """R2 of every method on both scales, and the coverage of the ensemble's intervals among test trees."""
    records = []
    for (species, split), rows in results.splits.predictions.groupby(["species", "split"], observed=True):
        is_test, first_dbh = rows["is_test"].to_numpy(), rows["first_dbh_cm"].to_numpy()
        coverage = rows["growth_mm"].between(rows["lower"], rows["upper"])[is_test].mean()
        for method in METHOD_LABELS:
            growth = rows[["growth_mm", method]].to_numpy().T
            scales = {"growth": growth, "transformed": transform_growth(growth, first_dbh)}
            records += [
                {
                    "species": species,
                    "split": split,
                    "method": method,
                    "scale": scale,
                    "train_r2": compute_r_squared(observed[~is_test], predicted[~is_test]),
                    "test_r2": compute_r_squared(observed[is_test], predicted[is_test]),
                    "n_train": (~is_test).sum(),
                    "n_test": is_test.sum(),
                    "interval_coverage": coverage if method == "ensemble" else np.nan,
                }
                for scale, (observed, predicted) in scales.items()
            ]
    table = pd.DataFrame(records)
    baseline_r2 = table["test_r2"].where(table["method"] == BASELINE_METHOD)
    baseline_r2 = baseline_r2.groupby([table["species"], table["split"], table["scale"]]).transform("max")
    return table.assign(gain_over_baseline=table["test_r2"] - baseline_r2)


def _select_test_rows(results: StudyResults) -> pd.DataFrame:
    """Return each tested tree's predictions from the split that tests it, indexed like `results.trees`."""
    predictions = results.splits.predictions
    return predictions[predictions["is_test"]].set_index("row")


def tabulate_test_predictions(results: StudyResults) -> pd.DataFrame:
    columns = ["plot", "tree", "stem", "species", "x", "y", "dbh_cm", "years", "growth_mm", "test_set"]
    table = results.trees[columns].rename(columns={"x": "x_m", "y": "y_m", "test_set": "split"})
    return table.astype({"species": "str"}).join(
        _select_test_rows(results)[[*METHOD_LABELS, "lower", "upper"]]
    )


def tabulate_extrapolation(results: StudyResults) -> pd.DataFrame:
    """R2 on growth when a tree's whole plot is left out, and in the study's own splits on the same trees.

    `new_climates` are the trees whose plot lies outside the range of a covariate in the species' other
    plots. The method `species_mean` predicts the training trees' mean growth.
    """
    covariates, parts = list_covariate_columns(results.trees), []
    for _, rows in results.plots_left_out.predictions.groupby(["species", "split"], observed=True):
        rows = rows.join(results.trees[["plot_code", *covariates]], on="row")
        training, test = rows[~rows["is_test"]], rows[rows["is_test"]]
        values, training_values = test[covariates], training[covariates]
        is_new_climate = ((values < training_values.min()) | (values > training_values.max())).any(axis=1)
        parts.append(test.assign(species_mean=training["growth_mm"].mean(), is_new_climate=is_new_climate))
    if not parts:
        return pd.DataFrame(columns=_EXTRAPOLATION_COLUMNS)

    split_predictions, records = _select_test_rows(results), []
    for species, test in pd.concat(parts).groupby("species", observed=True):
        for subset, rows in (("all", test), ("new_climates", test[test["is_new_climate"]])):
            for method in [*METHOD_LABELS, "species_mean"] if len(rows) else []:
                columns = ["growth_mm", method]
                in_splits = split_predictions.reindex(index=rows["row"], columns=columns).dropna()
                scores = [compute_r_squared(*table.to_numpy().T) for table in (rows[columns], in_splits)]
                bias = (rows[method] - rows["growth_mm"]).mean()
                records.append(
                    [species, subset, method, len(rows), rows["plot_code"].nunique(), *scores, bias]
                )
    return pd.DataFrame(records, columns=_EXTRAPOLATION_COLUMNS)
