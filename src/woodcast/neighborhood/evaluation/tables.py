"""The tables of parameters, weights and focal trees, and the answers to the paper's four questions."""

import numpy as np
import pandas as pd

from woodcast.neighborhood.evaluation.published import classify_conspecific_advantage
from woodcast.neighborhood.evaluation.results import StudyResults
from woodcast.neighborhood.models.training_sets import FINAL_SPLIT


def _get_table_by_method(results: StudyResults, name: str) -> pd.DataFrame:
    """Return a table to which several models contribute, with the model's name in the column `method`."""
    table = results.splits.model_tables[name].rename(columns={"model": "method"})
    table.insert(2, "method", table.pop("method"))
    return table


def tabulate_inference(results: StudyResults) -> pd.DataFrame:
    """Questions 1 to 3 of the paper's Table 1. `conspecific_advantage` > 0 is faster growth among them."""
    table = _get_table_by_method(results, "inference")
    return table.assign(
        faster_among=classify_conspecific_advantage(table["conspecific_advantage"], table["method"])
    )


def tabulate_feedback(results: StudyResults) -> pd.DataFrame:
    """The paper's Table 2: a row per species, and a column per method and split."""
    inference = tabulate_inference(results)
    cells = inference.sort_values(["method", "split"], ascending=[False, True])
    cells = cells.assign(column=cells["method"] + "_" + cells["split"].astype(str))
    table = cells.pivot(index="species", columns="column", values="faster_among")
    table = table.reindex(index=inference["species"].unique(), columns=cells["column"].unique())
    return table.rename_axis(columns=None).reset_index()


def tabulate_neighbor_effects(results: StudyResults) -> pd.DataFrame:
    """Question 4. For every method, a `growth_score` of 0 is the slowest focal growth and 1 the fastest."""
    table = _get_table_by_method(results, "neighbor_effects")
    levels = pd.cut(table["growth_score"], [-np.inf, 1 / 3, 2 / 3, np.inf], labels=["low", "medium", "high"])
    return table.assign(focal_growth=levels.astype("str"))


def tabulate_lasso_path(results: StudyResults) -> pd.DataFrame:
    return _get_table_by_method(results, "lasso_path")


def tabulate_lasso_folds(results: StudyResults) -> pd.DataFrame:
    return _get_table_by_method(results, "lasso_folds")


def tabulate_final_parameters(results: StudyResults) -> pd.DataFrame:
    """The likelihood model's parameters for all focal trees."""
    parameters, selection = (
        table[table["split"] == FINAL_SPLIT].drop(columns=["split", "model"])
        for table in (results.final.model_tables[name] for name in ("parameters", "model_selection"))
    )
    best_structures = parameters["species"].map(selection.set_index("species")["best_by_aicc"])
    parameters.insert(2, "best_by_aicc", parameters["structure"] == best_structures)
    return parameters.reset_index(drop=True)


def tabulate_ensemble_weights(results: StudyResults) -> pd.DataFrame:
    rows = [
        (species, split, member, weight)
        for (species, split), ensemble in results.splits.ensembles.items()
        for member, weight in ensemble.weights.items()
    ]
    return pd.DataFrame(rows, columns=["species", "split", "member", "weight"])


def tabulate_species_by_plot(results: StudyResults) -> pd.DataFrame:
    table = results.trees.groupby(["species", "plot_code"], observed=True).agg(
        plot=("plot", "first"),
        focal_trees=("tree", "size"),
        mean_dbh_cm=("dbh_cm", "mean"),
        mean_growth_mm=("growth_mm", "mean"),
    )
    return table.reset_index().drop(columns="plot_code").astype({"species": "str"})
