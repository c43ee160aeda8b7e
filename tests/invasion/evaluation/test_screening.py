"""Decisions on candidates and on external species."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.proportion import proportion_confint

from tests.invasion.conftest import (
    fit_quick_screener,
    get_forest_scores,
    list_spellings,
    screen_without_warnings,
)
from woodcast.invasion.evaluation.decision_rules import select_rule
from woodcast.invasion.evaluation.lookup import select_rows


def screen_one(screener, candidate):
    return screen_without_warnings(screener, candidate).iloc[0]


def test_screening_matches_external_validation(screener, simulated):
    """Screening also knows the external naturalizers, and never accepts them."""
    screened = screener.screen(simulated.species[120:]).set_index("species")
    decisions = select_rows(screener.tables["decisions"], validation="external").set_index("species")
    is_missed = decisions["naturalized"] & (decisions["decision"] == "accept")
    decisions["decision"] = decisions["decision"].mask(is_missed, "further analysis")
    for name, expected in select_rule(decisions, "tuned").groupby("model"):
        assert screened[name].to_dict() == expected["decision"].to_dict()
    assert (
        screened["probability"].to_dict()
        == select_rows(decisions, model="forest", rule="tuned")["probability"].to_dict()
    )


def test_candidate_with_too_few_answers_is_not_accepted(simulated, candidate):
    decisions = {"rule": "published", "accept_below": 0.9, "reject_from": 1}
    screener = fit_quick_screener(simulated.species, decisions=decisions)
    assert screen_one(screener, candidate)["decision"] == "accept"
    for columns in (["species"], ["species", "quick_maturity", "invades_elsewhere"]):
        row = screen_one(screener, candidate[columns])
        assert "accept" not in row.tolist()
        assert row["decision"] == "further analysis"
        assert row["flags"] == "too little information; missing answers"


def test_out_of_range_values_are_flagged(screener, candidate):
    candidate = candidate.assign(height_m=500, leaf_habit="Leafless", native_regions="region 01; Atlantis")
    row = screen_one(screener, candidate)
    assert "height_m = 500 (training: " in row["out_of_range"] and "Leafless" in row["out_of_range"]
    assert row["missing"] == "family"
    assert row["g_value"] == screener.model.models.forest.region_shares["Region 01"]
    assert "regions without data: Atlantis" in row["flags"]
    assert row["probability"] == screen_one(screener, candidate.assign(leaf_habit=None))["probability"]


def test_only_important_predictors_are_reasons(screener, candidate):
    importance = screener.tables["importance"].assign(
        important=lambda table: table["predictor"] == "quick_maturity"
    )
    screener = replace(
        screener, model=replace(screener.model, tables=screener.tables | {"importance": importance})
    )
    slow, quick = (screen_one(screener, candidate.assign(quick_maturity=answer)) for answer in ("N", "Y"))
    assert quick["probability"] > slow["probability"]
    assert "quick_maturity = yes (+" in quick["raised_by"] and "quick_maturity = no (-" in slow["lowered_by"]
    assert ";" not in quick["raised_by"] and not quick["lowered_by"]


def test_uncertain_species_is_screened_with_neighbor_share(simulated):
    species, ranges = simulated.species.copy(), simulated.native_ranges.copy()
    species.loc[0, "naturalized"] = None
    ranges.loc[ranges["species"] == species["species"][0], "region"] = "Atlantis"
    screener = fit_quick_screener(species, ranges, neighbors={"atlantis": "Region 10"})
    natives = select_rows(species[1:].merge(ranges), region="Region 10")
    assert get_forest_scores(screener)["n"] == 149
    assert screener.tables["screening"]["g_value"].item() == pytest.approx(
        (natives["naturalized"] == "yes").mean()
    )


def test_external_training_species_use_held_out_predictions(simulated):
    overlapping = simulated.species[:40]
    overlapping = overlapping.assign(
        naturalized=["yes", "no"] * 20, species=overlapping["species"].str.upper()
    )
    decisions = fit_quick_screener(simulated.species, external=overlapping).tables["decisions"]
    external, held_out = (
        select_rows(decisions, model="forest", rule="tuned", validation=validation).set_index("species")
        for validation in ("external", "cv")
    )
    assert (len(external), external["naturalized"].sum()) == (40, 20)
    assert external["probability"].equals(held_out["probability"][external.index])


@pytest.mark.parametrize(("level", "expected"), [("slow", "accept"), ("Rapd", "further analysis")])
def test_key_does_not_accept_unknown_level(screener, candidate, level, expected):
    assert screen_one(screener, candidate.assign(vegetative_spread=level))["key"] == expected


def test_recorded_naturalizer_is_not_accepted_in_any_spelling(permissive_screener, simulated, candidate):
    """The last 30 species are external."""
    names = simulated.species["species"].map(list_spellings)
    for index in range(len(names[0])):
        candidates = candidate.iloc[[0] * len(names)].assign(species=names.str[index].to_numpy())
        decisions = screen_without_warnings(permissive_screener, candidates).set_index("species")["decision"]
        is_accepted = (decisions == "accept").groupby(decisions.index.str.replace(" ", "")).all()
        expected = (simulated.species["naturalized"] == "no").tolist()
        assert is_accepted[names.str[index].str.replace(" ", "")].tolist() == expected


def test_training_species_gets_held_out_probability(screener, simulated):
    held_out = select_rows(screener.tables["decisions"], model="forest", rule="tuned", validation="cv")
    candidates = simulated.species[:120].assign(species=lambda table: table["species"] + " L.")
    screened = screen_without_warnings(screener, candidates).set_index("species")["probability"]
    assert screened[held_out["species"] + " L."].tolist() == held_out["probability"].tolist()


@pytest.mark.parametrize(
    "answers",
    [
        {"height_m": -5, "seed_mass_mg": -1},
        {"height_m": -999, "seed_mass_mg": 99999},
        {"height_m": 500},
        {"seed_mass_mg": 0.002},
        {"vegetative_spread": "Rapd"},
    ],
    ids=str,
)
def test_impossible_answer_is_unknown_and_gives_no_decision(permissive_screener, candidate, answers):
    row, blank_row = (
        screen_one(permissive_screener, table)
        for table in (candidate.assign(**answers), candidate.drop(columns=list(answers)))
    )
    assert screen_one(permissive_screener, candidate)["decision"] == "accept"
    assert row[["probability", "answered"]].tolist() == blank_row[["probability", "answered"]].tolist()
    assert "accept" not in row.tolist() and "impossible answer" in row["flags"]


def test_new_family_is_not_impossible(permissive_screener, candidate):
    assert screen_one(permissive_screener, candidate.assign(family="Novaceae"))["decision"] == "accept"


@pytest.mark.parametrize("factor", [3.28, 100])
def test_candidates_in_another_unit_get_no_decision(permissive_screener, simulated, factor):
    candidates = simulated.species[120:].assign(height_m=lambda table: factor * table["height_m"])
    assert set(screen_without_warnings(permissive_screener, candidates)["decision"]) == {"further analysis"}


def test_plant_without_record_from_other_regions_is_not_accepted(permissive_screener, candidate):
    row = screen_one(permissive_screener, candidate.drop(columns="regions_naturalized_elsewhere"))
    assert row["decision"] == "further analysis" and "no record from other regions" in row["flags"]
    assert row["probability"] > screen_one(permissive_screener, candidate)["probability"]


def test_accept_that_a_key_rejects_is_flagged(permissive_screener, candidate):
    risky = candidate.assign(species="Alia", invades_elsewhere="yes", quick_maturity="yes")
    rows = screen_without_warnings(permissive_screener, pd.concat([candidate, risky])).set_index("species")
    assert rows.loc["Alia", ["decision", "key"]].tolist() == ["accept", "reject"]
    assert rows["flags"].str.contains("accept contradicted by: key").to_dict() == {
        "Alia": True,
        "Nova": False,
    }
    assert rows["risk_rank"].to_dict() == {"Alia": 1, "Nova": 2}


def test_decision_has_held_out_share_of_naturalizers(permissive_screener, candidate):
    held_out = select_rows(
        permissive_screener.tables["decisions"], model="forest", rule="published", validation="cv"
    )
    outcomes = select_rows(held_out, decision="accept")["naturalized"]
    row = screen_one(permissive_screener, candidate)
    expected = outcomes.mean(), *proportion_confint(outcomes.sum(), len(outcomes), method="beta")
    assert row.filter(like="naturalized_share").tolist() == pytest.approx(expected)


def test_sparse_traits_are_not_required(simulated, candidate):
    rng = np.random.default_rng(0)
    assays = {
        f"assay_{index}": np.where(rng.random(150) < 0.1, rng.random(150), np.nan) for index in range(12)
    }
    row = screen_one(fit_quick_screener(simulated.species.assign(**assays)), candidate)
    assert row["answered"] > 0.5 and "too little" not in row["flags"]
