"""Figures of the fitted curves and of neighbors' effects."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from woodcast.neighborhood.evaluation.competition import (
    STANDARD_DBH_CM,
    STANDARD_RADIUS_FRACTION,
    select_lambda_contrasts,
)
from woodcast.neighborhood.models.likelihood.growth_model import GrowthModel
from woodcast.neighborhood.models.training_sets import FINAL_SPLIT
from woodcast.neighborhood.plotting.axes import set_category_rows
from woodcast.neighborhood.plotting.data import EffectData, TableData
from woodcast.neighborhood.preprocessing.columns import COVARIATE_PREFIX
from woodcast.neighborhood.preprocessing.neighborhoods import Neighborhoods
from woodcast.plotting.layout import create_figure, create_panels, wrap_label
from woodcast.plotting.style import BLUE, GREY, ORANGE
from woodcast.reporting.labels import format_column_label

_STANDARD_NEIGHBOR = f"{STANDARD_DBH_CM:g}-cm neighbor"


def _plot_species_curves(
    neighborhoods: Neighborhoods, final_model: GrowthModel, split_models: list[GrowthModel]
) -> Figure:
    """One species' size, covariate and crowding effects, over the range of its trees."""
    has_crowding = final_model.max_competition > 0
    figure, axes = create_panels(1 + len(final_model.climate) + 2 * has_crowding, size=(2.4, 2.1))
    covariates = [
        (panel, name, np.unique(neighborhoods.trees[COVARIATE_PREFIX + name]))
        for panel, name in zip(axes[1:], final_model.climate, strict=False)
    ]
    sizes = np.linspace(neighborhoods.dbh.min(), neighborhoods.dbh.max(), 100)
    distances = np.linspace(1, max(neighborhoods.radius, 2), 100)
    for model in [*split_models, final_model]:
        color, width = (BLUE, 2.0) if model is final_model else (GREY, 0.7)
        # Effects are relative to their maximum within the data, because an optimum can lie far outside.
        effect = model.compute_size_effect(sizes)
        axes[0].plot(sizes, effect / effect.max(), color=color, linewidth=width)
        for panel, name, observed in covariates:
            if name in model.climate:
                values = np.linspace(observed[0], observed[-1], 100)
                effect = model.compute_covariate_effect(name, values)
                panel.plot(values, effect / effect.max(), color=color, linewidth=width)
        if has_crowding:
            crowding = model.max_competition * (STANDARD_DBH_CM / 10) ** model.alpha / distances**model.beta
            axes[-1].plot(distances, -100 * np.expm1(-crowding), color=color, linewidth=width)
    axes[0].set(xlabel="Focal DBH (cm)", ylabel="Relative growth", title="Size", ylim=(0, 1.05))
    for panel, name, observed in covariates:
        ticks = observed[:: len(observed) // 200 + 1]
        panel.plot(ticks, np.full(len(ticks), 0.03), "|", color="black")
        panel.set(xlabel=wrap_label(format_column_label(name)), title="Covariate", ylim=(0, 1.05))
    if has_crowding:
        crowding = np.linspace(0, np.quantile(final_model.compute_crowding(neighborhoods), 0.99), 100)
        axes[-2].plot(crowding / final_model.max_competition, np.exp(-crowding), color=BLUE, linewidth=2)
        axes[-2].set(xlabel="Crowding index", title="Crowding", ylim=(0, 1.05))
        axes[-1].set(
            xlabel="Distance (m)", ylabel="Growth lost (%)", title=f"One {_STANDARD_NEIGHBOR}", ylim=(0, None)
        )
    figure.suptitle(f"{neighborhoods.species} (structure: {final_model.structure})")
    return figure


def plot_fitted_curves(data: EffectData) -> Iterator[tuple[str, Figure]]:
    for subset in data.neighborhoods.split_by_species():
        models = {
            split: GrowthModel(**parameters["likelihood_aic"])
            for result in data.likelihood_results
            for (species, split), parameters in result.parameters.items()
            if species == subset.species and split >= FINAL_SPLIT and "likelihood_aic" in parameters
        }
        if final_model := models.pop(FINAL_SPLIT, None):
            yield (
                subset.species,
                _plot_species_curves(subset.select_competitors(), final_model, [*models.values()]),
            )


def _draw_intervals(panel: Axes, table: pd.DataFrame, y: pd.Series, scale: float) -> None:
    panel.hlines(y, scale * table["lower"], scale * table["upper"], color=BLUE)
    panel.plot(scale * table["estimate"], y, "o", color=BLUE, markersize=4)
    panel.axvline(0, color=GREY, linewidth=0.7)


def _plot_species_effects(
    species: str, effects: pd.DataFrame, losses: pd.DataFrame, radius_m: float
) -> Figure:
    """In both panels, focal growth increases to the right."""
    losses = losses[losses["pairs"] != 0] if losses["pairs"].any() else losses
    names = list(dict.fromkeys([*losses["neighbor"], *effects["neighbor"]]))
    figure = create_figure(8.5, 1.9 + 0.27 * len(names))
    left, right = figure.subplots(1, 2, sharey=True)
    rows = set_category_rows(left, names)
    set_category_rows(right, names)
    if species in rows:
        left.get_yticklabels()[rows[species]].set_fontweight("bold")
    for method, label, color, marker, offset in (
        ("likelihood", "Likelihood, 1 − λ", BLUE, "o", -0.17),
        ("lasso", "LASSO, balance of signs", ORANGE, "^", 0.17),
    ):
        scores = effects[effects["method"] == method]
        y = scores["neighbor"].map(rows) + offset
        left.plot(scores["growth_score"], y, marker, color=color, markersize=4, alpha=0.6, label=label)
    left.set(xlim=(-0.04, 1.04), xlabel="Focal growth: 0 slowest, 1 fastest", title="Each training set")
    left.vlines([1 / 3, 2 / 3], -0.5, len(names) - 0.5, color=GREY, linewidth=0.6, linestyles=":")
    _draw_intervals(right, losses, losses["neighbor"].map(rows), -100)
    distance_m = radius_m * STANDARD_RADIUS_FRACTION
    right.set(
        xlabel=f"Change in growth (%) from one\n{_STANDARD_NEIGHBOR} at {distance_m:.3g} m",
        title="All trees, 95% interval",
    )
    figure.legend(loc="outside lower left", ncols=2)
    figure.suptitle(f"Growth of {species} beside each neighbor")
    return figure


def plot_neighbor_effects(data: EffectData) -> Iterator[tuple[str, Figure]]:
    effects, radius_m = data.tables["neighbor_effects"], data.neighborhoods.radius
    losses = data.tables["competition"].query("structure == 'species' and quantity == 'growth_lost'")
    for species, rows in losses.groupby("species", sort=False):
        yield species, _plot_species_effects(species, effects[effects["species"] == species], rows, radius_m)


def plot_conspecific_effect(data: TableData) -> Figure:
    contrasts = select_lambda_contrasts(data.tables["competition"])
    figure = create_figure(6.5, 1.3 + 0.3 * len(contrasts))
    panel = figure.subplots()
    rows = set_category_rows(panel, list(contrasts["species"]))
    _draw_intervals(panel, contrasts, contrasts["species"].map(rows), 1)
    direction = "← faster growth among its own kind          slower growth among its own kind →"
    panel.set(xlim=(-1.05, 1.05), xlabel=f"λ of conspecifics − λ of heterospecifics\n{direction}")
    return figure
