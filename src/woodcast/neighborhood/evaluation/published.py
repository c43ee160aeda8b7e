"""Our results beside published ones, cell by cell."""

import numpy as np
import pandas as pd

from woodcast.neighborhood.preprocessing.published import CELL_KEYS

# The paper gives the LASSO's conspecific advantage as a percentage of repeats.
_FEEDBACK_SCALES = {"likelihood": 1, "lasso": 100}


def classify_conspecific_advantage(advantage: pd.Series, method: pd.Series) -> pd.Series:
    """Return the signs of Table 2. The paper rounds lambdas to 2 decimals; the LASSO needs a majority."""
    has_direction = advantage.abs() > np.where(method == "lasso", 0.5, 0.005)
    labels = np.where(has_direction, np.where(advantage > 0, "conspecifics", "heterospecifics"), "neither")
    return pd.Series(labels, advantage.index).where(advantage.notna())


def _list_our_cells(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """R2 is on the scale that the paper uses for each method: transformed for the LASSO, else growth."""
    scores, fits, inference = tables["performance"], tables["likelihood_fits"], tables["inference"]
    scores = scores[(scores["method"] == "lasso") == (scores["scale"] == "transformed")]
    feedback = inference["conspecific_advantage"] * inference["method"].map(_FEEDBACK_SCALES)
    parts = [
        *(
            scores.assign(quantity=name, item=scores["method"], ours=scores[name])
            for name in ("train_r2", "test_r2")
        ),
        fits.assign(quantity="n", item="trees", ours=fits["n"])[fits["structure"] == "none"],
        fits.assign(quantity="delta_aicc", item=fits["structure"], ours=fits["delta_aicc"]),
        inference.assign(quantity="feedback", item=inference["method"], ours=feedback),
    ]
    return pd.concat(part[[*CELL_KEYS, "ours"]] for part in parts)


def tabulate_published_cells(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Every cell of the table `published`, with our value."""
    cells = tables["published"].astype({"split": int}).rename(columns={"value": "published"})
    cells = cells.merge(_list_our_cells(tables), on=CELL_KEYS, how="left").sort_values(
        CELL_KEYS, ignore_index=True
    )
    return cells.assign(difference=cells["ours"] - cells["published"])


def tabulate_published_feedback(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """The cells of the paper's Table 2 and ours, as signs."""
    cells = tabulate_published_cells(tables).query("quantity == 'feedback'")
    cells = cells.drop(columns=["quantity", "difference"]).rename(columns={"item": "method"})
    scales = cells["method"].map(_FEEDBACK_SCALES).fillna(1)
    for source in ("published", "ours"):
        cells[f"{source}_faster_among"] = classify_conspecific_advantage(
            cells[source] / scales, cells["method"]
        )
    cells["agree"] = cells["published_faster_among"] == cells["ours_faster_among"]
    return cells.reset_index(drop=True)
