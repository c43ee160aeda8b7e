import warnings

import pandas as pd
import pytest

from woodcast.config.parsing import parse_settings
from woodcast.curves.api import fit_curves
from woodcast.curves.config import CurvesStudy
from woodcast.curves.pipeline import fit
from woodcast.curves.pipeline.validate import validate_training_data
from woodcast.curves.simulate import simulate

TRUE_TRAITS = {"alpha": ["stem_density"], "beta": ["sla"], "omega": ["seed_mass"]}
# Too short to converge. For tests of a fit's inputs, not of its estimates.
SHORT_CHAINS = {"tune": 40, "draws": 30, "retries": 0}
TWO_FOLDS = {"method": "kfold", "folds": 2}


def read_real_tables(shared, name):
    return [pd.read_csv(shared / "prepared" / name / f"{table}.csv") for table in ("heights", "traits")]


def parse_study(**settings):
    defaults = {"name": "s", "analysis": "curves", "heights": "h.csv", "traits": "t.csv", "height_unit": "cm"}
    return parse_settings(CurvesStudy, defaults | settings)


def validate_tables(heights, traits, **settings):
    return validate_training_data(heights, traits, parse_study(**settings))


def fit_study(heights, traits=None, **settings):
    """Call `fit_curves` without its warnings; by default for HS3 only, without cross-validation."""
    defaults = {"height_unit": "cm", "forms": ["HS3"], "validation": "none"}
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return fit_curves(heights, traits, **defaults | settings)


def get_parameters(results, trait_set):
    return results.tables["parameters"].query("trait_set == @trait_set").set_index("parameter")


@pytest.fixture(scope="session")
def small_survey():
    return simulate(1, n_species=6, n_heights=150)


@pytest.fixture(scope="session")
def large_survey():
    return simulate(2, n_species=60, n_heights=2400)


@pytest.fixture(scope="session")
def small_results(small_survey):
    return fit_study(small_survey.heights, small_survey.traits, validation=TWO_FOLDS)


@pytest.fixture(scope="session")
def large_results(large_survey):
    return fit_study(
        large_survey.heights,
        large_survey.traits,
        specific=TRUE_TRAITS,
        trait_sets=["none", "specific"],
        validation={"method": "kfold", "folds": 3},
    )


@pytest.fixture(scope="session")
def single_species_results(small_survey):
    settings = {"species": ["shrub  02"], "specific": TRUE_TRAITS, "validation": "loso"}
    return fit_study(small_survey.heights, small_survey.traits, **settings)


@pytest.fixture(scope="session")
def unconverged_results(small_survey):
    return fit_study(small_survey.heights, small_survey.traits, validation="loso", sampler=SHORT_CHAINS)


@pytest.fixture(scope="session")
def all_folds_raised_results(small_survey):
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(fit, "build_problem", lambda *_: 1 / 0)
        return fit_study(small_survey.heights, small_survey.traits, validation="loso")


@pytest.fixture(scope="session")
def one_fold_raised_results(small_survey):
    sample_posterior = fit.sample_posterior

    def raise_in_one_fold(problem, *arguments, **options):
        if problem.terms[0] and "Shrub 01" not in problem.species:
            raise RuntimeError("no valid starting point")
        return sample_posterior(problem, *arguments, **options)

    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(fit, "sample_posterior", raise_in_one_fold)
        return fit_study(small_survey.heights, small_survey.traits, validation=TWO_FOLDS)
