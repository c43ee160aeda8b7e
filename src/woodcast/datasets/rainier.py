"""The Mount Rainier plots of Graham et al. (2021), and the authors' result tables."""

from pathlib import Path

import pandas as pd

from woodcast.io.formats import read_r_table

NAMES = {"tree_id": "tree", "stand_id": "plot", "x_coord": "x", "y_coord": "y"}
PLOT_SIDE_M = 100

# For each of the authors' files, their columns as our (quantity, item).
RESULT_COLUMNS = {
    "all_train_test_fit.csv": {
        "sample_size": ("n", "trees"),
        "train_lkhd_AIC": ("train_r2", "likelihood_aic"),
        "train_lkhd_cv": ("train_r2", "likelihood_cv"),
        "test_lkhd_AIC": ("test_r2", "likelihood_aic"),
        "test_lkhd_cv": ("test_r2", "likelihood_cv"),
    },
    "RR_r2_rand.csv": {"train_r2": ("train_r2", "lasso"), "test_r2": ("test_r2", "lasso")},
    "lkhd_model_selection_rand_train.csv": {
        "no_comp": ("delta_aicc", "none"),
        "eq_comp": ("delta_aicc", "equivalent"),
        "int_comp": ("delta_aicc", "conspecific"),
        "ss_comp": ("delta_aicc", "species"),
    },
}


def _read_published_results(directory: Path) -> pd.DataFrame:
    keys = {"focal_sps": "species", "training_set": "split", "training": "split"}
    parts = []
    for file, columns in RESULT_COLUMNS.items():
        table = pd.read_csv(directory / file).rename(columns=keys)
        parts += [
            table[["species", "split"]].assign(quantity=quantity, item=item, value=table[column])
            for column, (quantity, item) in columns.items()
        ]
    # Columns L1 to L4 and RR1 to RR4: the method, then the training set.
    feedback = pd.read_csv(directory / "intra_vs_inter_rand.csv").melt("species", var_name="column")
    method = feedback["column"].str[:-1].map({"L": "likelihood", "RR": "lasso"})
    parts.append(
        feedback.assign(split=feedback["column"].str[-1].astype(int), quantity="feedback", item=method)
    )
    return pd.concat(parts, ignore_index=True)[["quantity", "species", "split", "item", "value"]]


def prepare_tables(directory: Path) -> dict[str, pd.DataFrame]:
    """Censuses (DBH in cm), the stem map (m), each plot's climate and extent, and the published results."""
    trees = read_r_table(directory / "tree.rda").rename(columns=NAMES)
    # The map's own `plot` is a subplot of a stand.
    stems = pd.read_csv(directory / "mapping_2017.csv").drop(columns="plot").rename(columns=NAMES)
    stems["competes"] = stems["size_cat"] == "regular"
    plots = pd.read_csv(directory / "stand_abiotic_data.csv").rename(columns=NAMES)
    return {
        "trees": trees[["plot", "tree", "species", "year", "dbh"]],
        "stem_map": stems[["plot", "tree", "species", "x", "y", "dbh", "competes"]],
        "plots": plots.assign(x_min=0, y_min=0, x_max=PLOT_SIDE_M, y_max=PLOT_SIDE_M),
        "published": _read_published_results(directory),
    }
