"""Traits and phylogenies, and the recovery of a planted trait effect."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from tests.neighborhood.forests import IGNORE_NOTES, create_grid_census
from woodcast.exceptions import InputError
from woodcast.neighborhood import api
from woodcast.neighborhood.pipeline.similarity import analyze_similarity

pytestmark = IGNORE_NOTES

NEWICK = "((Quercus_alba:1,'Quercus rubra':1)[a comment]:3,(acer_rubrum:2.5,Acer_nova:2):1.5);"
NAMES = ["Quercus alba", "Quercus rubra", "Acer rubrum"]
TRAITS = pd.DataFrame({"species": NAMES, "height": [30.0, 20, 10], "family": ["F", "F", "S"]})


def prepare_grid(tmp_path, newick=None, **settings):
    census = create_grid_census()
    census["species"] = np.array(NAMES)[(census["x"] / 3).astype(int) % 3]
    if newick is not None:
        settings["phylogeny"] = tmp_path / "tree.nwk"
        settings["phylogeny"].write_text(newick, encoding="utf-8-sig")
    return api.prepare(census, dbh_unit="cm", radius=6, census={"min_focal_trees": 50}, **settings)


def test_distances_equal_their_closed_forms(tmp_path):
    traits = pd.concat([TRAITS, pd.DataFrame({"species": ["ACER NOVA"], "height": [5.0]})])
    features = prepare_grid(tmp_path, NEWICK, traits=traits).similarity.features
    features = features.query("species == 'Quercus alba'").set_index("neighbor").loc[[*NAMES, "ACER NOVA"]]
    assert features["phylogenetic_distance"].tolist() == [0, 2, 8, 7.5]
    assert features["trait_distance"].tolist() == [0, 1, 2, 2.5]


@pytest.mark.parametrize(
    ("newick", "settings", "message"),
    [
        (NEWICK.replace("alba", "albba"), {}, r"no tip for Quercus alba \(nearest: Quercus albba\)"),
        (NEWICK.replace("Acer_nova", "Acer_rubrum"), {}, "repeated or empty: 'Acer rubrum'"),
        (NEWICK.replace(":2.5", ""), {}, "a branch has no length"),
        (NEWICK * 2, {}, "holds 2 trees"),
        (NEWICK[:30], {}, "is not a Newick tree"),
        (None, {"phylogeny": "absent.nwk"}, "absent.nwk cannot be read"),
        (None, {"traits": TRAITS.head(2)}, "no complete row for Acer rubrum"),
        (None, {"traits": TRAITS.drop(columns="height")}, "no numeric trait"),
        (None, {"traits": pd.concat([TRAITS, TRAITS.assign(height=1.0)])}, "rows that differ"),
    ],
)
def test_invalid_input_is_rejected(tmp_path, newick, settings, message):
    with pytest.raises(InputError, match=message):
        prepare_grid(tmp_path, newick, **settings)


def test_planted_trait_effect_is_recovered_also_for_an_unseen_species():
    """Competition is 0.2 + 0.8 x height, whatever the wood. The census has one species without traits."""
    rng, stem_count = np.random.default_rng(4), 2500
    traits = pd.DataFrame({"height": [*np.linspace(0, 1, 12), 0.25], "wood": rng.random(13)})
    traits = traits.set_axis([f"species {index}" for index in range(13)])
    true_lambdas = 0.2 + 0.8 * traits["height"]
    species = rng.choice(12, stem_count, p=np.where(np.arange(12) == 5, 0.34, 0.06))
    points, dbh = rng.uniform(0, 200, (stem_count, 2)), rng.lognormal(3, 0.4, stem_count)
    distances = cdist(points, points)
    terms = ((distances > 0) & (distances <= 10)) * (dbh / 10) ** 1.5 / distances.clip(0.5) ** 0.7
    crowding = terms @ true_lambdas.to_numpy()[species]
    growth = 6 * np.exp(-crowding / crowding.mean()) + rng.normal(0, 0.2, stem_count)
    stems = pd.DataFrame(
        {"tree": range(stem_count), "species": traits.index[species], "x": points[:, 0], "y": points[:, 1]}
    )
    stems.loc[0, "species"] = "unidentified"
    census = pd.concat([stems.assign(year=2010, dbh=dbh), stems.assign(year=2020, dbh=dbh + growth)])
    forest = api.prepare(
        census, traits=traits.reset_index(names="species"), dbh_unit="cm", radius=10,
        census={"min_focal_trees": 300}, similarity={"missing_species": "average"},
    )  # fmt: skip
    tables, _ = analyze_similarity(forest.pairs, forest.similarity.features, forest.settings, forest.seed)

    test = tables["similarity_tests"].iloc[0]
    assert (test["answer"], test["strongest_term"]) == ("yes", "trait:height") and test["statistic"] < 0
    lambdas = tables["similarity_coefficients"].set_index("neighbor")
    assert lambdas["pairs"]["species 12"] == 0
    np.testing.assert_allclose(lambdas["lambda"][true_lambdas.index], true_lambdas, atol=0.07)
    slopes = tables["similarity_slopes"].set_index("feature")["lambda_change"]
    assert slopes.tolist() == pytest.approx([0, 0.8, 0], abs=0.1)
    scores = tables["similarity_performance"].groupby("structure")["test_r2"].mean()
    assert scores["similarity"] > scores["conspecific"] + 0.1
    assert "slower" in api.list_findings(tables)["sentence"][1]
