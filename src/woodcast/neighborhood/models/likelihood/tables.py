"""The likelihood model's rows of the result tables, for one training set."""

import numpy as np
import pandas as pd

from woodcast.neighborhood.models.likelihood.structures import StructureFit, select_best_structure


def _tabulate_fits(fits: dict[str, StructureFit]) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            "structure": structure,
            "n": fit.tree_count,
            "k": fit.parameter_count,
            "nll": fit.nll,
            "aicc": fit.aicc,
            "delta_aicc": fit.aicc if fit.converged else np.nan,
            "cv_mse": fit.cv_mse,
            "converged": fit.converged,
            "cv_converged": fit.cv_converged,
        }
        for structure, fit in fits.items()
    )
    return table.assign(delta_aicc=table["delta_aicc"] - table["delta_aicc"].min())


def _tabulate_parameters(fits: dict[str, StructureFit]) -> pd.DataFrame:
    rows = []
    for structure, fit in fits.items():
        unidentified = set(fit.unidentified)
        # C is the effect at 10 cm and 1 m, which the exponents extrapolate to.
        if unidentified & {"alpha", "beta"}:
            unidentified.add("C")
        rows += [
            {
                "structure": structure,
                "parameter": name,
                "value": value,
                "at_bound": name in fit.at_bound,
                "identified": name not in unidentified,
                "converged": fit.converged,
            }
            for name, value in fit.model.get_parameters().items()
            if name not in fit.unobserved_lambdas
        ]
    return pd.DataFrame(rows)


def _tabulate_inference(best_structure: str | None, conspecific_fit: StructureFit) -> pd.DataFrame:
    """Questions 1 to 3 of the paper's Table 1. `conspecific_advantage` is lambda_het - lambda_con."""
    conspecific, heterospecific = np.nan_to_num(conspecific_fit.model.lambdas)
    is_estimated = conspecific_fit.converged and not conspecific_fit.unobserved_lambdas
    answers = {
        "neighbors_matter": float(best_structure != "none") if best_structure else np.nan,
        "identity_matters": float(best_structure in {"conspecific", "species"}) if best_structure else np.nan,
        "conspecific_advantage": heterospecific - conspecific if is_estimated else np.nan,
    }
    return pd.DataFrame([answers])


def _tabulate_neighbor_effects(fit: StructureFit) -> pd.DataFrame:
    """Question 4 of the paper's Table 1. `growth_score` is 1 - lambda."""
    scores = 1 - fit.model.lambdas if fit.converged else np.nan
    table = pd.DataFrame({"neighbor": fit.model.class_names, "growth_score": scores})
    return table[[name not in fit.unobserved_lambdas for name in fit.model.lambda_names]]


def build_likelihood_tables(fits: dict[str, StructureFit]) -> dict[str, pd.DataFrame]:
    fit_table, best_by_aicc = _tabulate_fits(fits), select_best_structure(fits, "aicc")
    selection = {"best_by_aicc": best_by_aicc, "best_by_cv": select_best_structure(fits, "cv_mse")}
    deltas = fit_table.set_index("structure")["delta_aicc"].add_prefix("delta_aicc_")
    return {
        "likelihood_fits": fit_table,
        "model_selection": pd.DataFrame([selection], dtype="str").assign(**deltas),
        "parameters": _tabulate_parameters(fits),
        "inference": _tabulate_inference(best_by_aicc, fits["conspecific"]),
        "neighbor_effects": _tabulate_neighbor_effects(fits["species"]),
    }
