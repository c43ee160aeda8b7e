import pandas as pd
import pytest

from tests.curves.conftest import fit_study, read_real_tables
from tests.curves.models.gibbs import sample_published_pwr2


@pytest.mark.slow
def test_published_hierarchy_agrees_with_the_authors_stan_model_and_a_gibbs_sampler(shared):
    stan = pd.read_csv(shared / "reference/myall_stan_posterior.csv").query("form == 'PWR2'")
    assert (stan["rhat"] <= 1.01).all()
    heights, traits = read_real_tables(shared, "myall")
    specific = {"alpha": ["stem_density"], "beta": ["sla", "leaf_n"], "omega": ["seed_mass"]}
    settings = {"hierarchy": "published", "specific": specific, "trait_sets": ["specific"]}
    results = fit_study(heights, traits, forms=["PWR2"], sampler={"draws": 3000, "retries": 0}, **settings)
    merged = stan.merge(results.tables["parameters"], on=["form", "parameter"], suffixes=("_stan", ""))
    assert len(merged) == len(stan)
    assert ((merged["mean"] - merged["mean_stan"]).abs() < 0.15 * merged["sd_stan"]).all()
    assert (merged["sd"] / merged["sd_stan"]).between(0.9, 1.15).all()

    gibbs_draws = sample_published_pwr2(heights, traits, specific, 15_000)[merged["parameter"]]
    assert (abs(merged["mean"].to_numpy() - gibbs_draws.mean()) < 0.06 * gibbs_draws.std()).all()
    assert merged["sd"].to_numpy() == pytest.approx(gibbs_draws.std().to_numpy(), rel=0.06)
