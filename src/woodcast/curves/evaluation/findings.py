"""A study's findings, from its result tables. docs/curves.md defines each question's estimate."""

from collections.abc import Iterator

import pandas as pd
from scipy import stats

from woodcast.curves.evaluation.labels import STACK, describe_model, format_number, format_years
from woodcast.curves.evaluation.queries import Tables, list_ranked_models
from woodcast.curves.evaluation.trait_findings import describe_trait_benefit, describe_trait_effects
from woodcast.reporting.findings import Finding


def list_findings(tables: Tables) -> list[Finding]:
    """Return the findings in the order of the report. New species and external data are optional."""
    return [
        _describe_held_out_error(tables),
        *describe_trait_benefit(tables["trait_benefit"]),
        *describe_trait_effects(tables),
        *_describe_ages(tables, "species_ages", "measured species"),
        *_describe_ages(tables, "new_species_ages", "new species"),
        *_describe_held_out_scores(tables),
        *_describe_external_performance(tables),
        *_describe_best_model(tables),
        _describe_convergence(tables["diagnostics"]),
    ]


def _describe_held_out_error(tables: Tables) -> Finding:
    if tables["stack_performance"].empty:
        has_folds = (tables["diagnostics"]["validation"] != "naive").any()
        reason = "No model converged in every fit and fold" if has_folds else "No species was held out"
        sentence = f"{reason}, so these results say nothing of how well unmeasured species are predicted."
        return Finding(question="held_out_error", sentence=sentence)
    scores, by_species = tables["stack_performance"].iloc[0], tables["species_performance"]
    lower, upper = stats.ttest_1samp(by_species["crps"], 0).confidence_interval(0.95)
    return Finding(
        question="held_out_error",
        estimate=scores["crps"],
        lower=max(0.0, lower),
        upper=upper,
        sentence="For species left out of the fit, half of the predicted heights are within a "
        f"factor of {scores['error_factor']:.2f} of the measurement ({by_species['error_factor'].min():.1f} "
        f"for the best species, {by_species['error_factor'].max():.1f} for the worst). The 90% prediction "
        f"intervals hold {scores['coverage_90']:.0%} of the heights.",
    )


def _format_errors(scores: pd.Series) -> str:
    return (
        f"the root mean squared error is {format_number(scores['rmsd'])} cm, which is "
        f"{scores['relative_rmsd']:.0%} of the median height, and r² is {scores['r2']:.2f}"
    )


def _describe_held_out_scores(tables: Tables) -> Iterator[Finding]:
    for _, scores in tables["stack_performance"].iterrows():
        used_count, model_count = (tables["stacking"]["weight"] > 0).sum(), len(tables["stacking"])
        source = (
            f"Unmeasured species are predicted by the average of {used_count} of the {model_count} models: "
            "those that are not clearly worse than the best."
            if used_count > 1
            else "Unmeasured species are predicted by one model."
        )
        yield Finding(
            question="stack_performance",
            estimate=scores["crps"],
            sentence=f"{source} For species left out of both the fit and the choice of models, "
            f"{_format_errors(scores)}. The error score (CRPS, which judges a prediction and its uncertainty "
            f"on log height; lower is better) is {scores['crps']:.3f}.",
        )


def _describe_best_model(tables: Tables) -> Iterator[Finding]:
    models, ranking = list_ranked_models(tables), tables["ranking"]
    if not models:
        sentence = "No fit converged, so no curve is reported. The metrics in the tables are not reliable."
        yield Finding(question="best_model", sentence=sentence)
    elif len(ranking) > 1:
        yield Finding(
            question="best_model",
            estimate=ranking["p_best"].iloc[0],
            sentence=f"Of {len(ranking)} ranked models, {describe_model(models[0])} has the lowest error "
            "score (CRPS) for species left out of the fit. It ranks first in "
            f"{ranking['p_best'].iloc[0]:.0%} of resamples of the species. Its own scores are optimistic, "
            "because these species chose it.",
        )
    elif len(models) > 1:
        yield Finding(
            question="best_model",
            sentence=f"Of {len(models)} converged models, {describe_model(models[0])} best predicts one more "
            "plant of a measured species, by approximate leave-one-out cross-validation.",
        )


def _describe_external_performance(tables: Tables) -> Iterator[Finding]:
    if (performance := tables.get("external_performance")) is None:
        return
    for _, scores in performance[performance["form"] == STACK].iterrows():
        yield Finding(
            question="external_performance",
            subject=scores["data_set"],
            estimate=scores["crps"],
            sentence=f"When the species of {scores['data_set']} are predicted as unmeasured species, half of "
            f"the heights are within a factor of {scores['error_factor']:.2f} of the measurement; "
            f"{_format_errors(scores)}. The 90% prediction intervals hold {scores['coverage_90']:.0%} of the "
            "heights.",
        )


def _format_species_age(row: pd.Series) -> str:
    """Describe a row of species_ages.csv whose median age is not beyond the ages searched."""
    if pd.isna(row["age"]):
        return f"{row['species']}, before {format_years(row['youngest_age'])}"
    lower, upper = row["age_lower_90"], row["age_upper_90"]
    lower_text = f"under {format_number(row['youngest_age'])}" if pd.isna(lower) else format_number(lower)
    upper_text = f"over {format_number(row['oldest_age'])}" if pd.isna(upper) else format_number(upper)
    remark = "; extrapolated" if "extrapolated" in row["remark"] else ""
    interval = f"90% interval {lower_text} to {upper_text}{remark}"
    return f"{row['species']}, at {format_years(row['age'])} ({interval})"


def _describe_ages(tables: Tables, question: str, label: str) -> Iterator[Finding]:
    """Yield a finding for each target height. The first has an empty subject."""
    if question not in tables:
        return
    for index, (target_cm, rows) in enumerate(tables[question].groupby("target_height", sort=False)):
        is_reached = rows["age"].notna() | rows["remark"].str.startswith("median: before")
        # Among medians before the ages searched, the upper limit gives the order, as in the figure.
        upper_limits = rows["age_upper_90"].mask(rows["remark"].str.contains("upper limit: before"), 0)
        reached = rows.assign(median_key=rows["age"].fillna(0), upper_key=upper_limits)[is_reached]
        reached = reached.sort_values(["median_key", "upper_key"])
        sentence = (
            f"Of the {len(rows)} {label}, {len(reached) or 'none'} typically "
            f"reach{'es' * (len(reached) < 2)} {target_cm:g} cm within "
            f"{format_years(rows['oldest_age'].iloc[0])}."
        )
        if len(reached) == 1:
            sentence += f" It is {_format_species_age(reached.iloc[0])}."
        elif len(reached):
            first, last = (_format_species_age(reached.iloc[position]) for position in (0, -1))
            sentence += f" Earliest: {first}. Latest: {last}."
        yield Finding(question=question, subject=f"{target_cm:g} cm" if index else "", sentence=sentence)


def _describe_convergence(diagnostics: pd.DataFrame) -> Finding:
    converged = diagnostics["converged"]
    retry_count = (converged & (diagnostics["attempts"] > 1)).sum()
    return Finding(
        question="convergence",
        estimate=converged.mean(),
        sentence=f"The sampler converged in {converged.sum()} of {len(diagnostics)} fits, counting those "
        "that leave species out" + (f"; {retry_count} of them needed longer chains." if retry_count else "."),
    )
