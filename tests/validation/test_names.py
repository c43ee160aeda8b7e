import pandas as pd
import pytest

from woodcast.validation.names import format_name_hints, match_names, reduce_to_species


def test_name_matching_ignores_case_and_spacing():
    known = ["Salix × rubens", "Acer rubrum"]
    matched = match_names(pd.Series(["salix x rubens", "ACER_RUBRUM.", "Acer rubrm"]), known)
    assert matched.fillna("").tolist() == [*known, ""]
    assert format_name_hints(["Acer rubrm", "Zea"], known) == {
        "Acer rubrm": " (nearest: Acer rubrum)",
        "Zea": "",
    }


@pytest.mark.parametrize(
    "suffix",
    [
        "L.",
        "L",
        "(L.) Mill.",
        "Torr. & A.Gray",
        "Å.Löve",
        "de Noé",
        "auct. non L.",
        "var. drummondii (Hook.) Sarg.",
        "L. subsp. nigra",
        "f. pendula",
        "'October Glory'",
        "cv. Red",
        "s.l.",
    ],
)
@pytest.mark.parametrize(
    "species", ["Acer rubrum", "Salix × rubens", "Salix x rubens", "×Cuprocyparis leylandii"]
)
def test_botanical_name_is_reduced_to_its_species(species, suffix):
    assert reduce_to_species(f"{species} {suffix}") == species


@pytest.mark.parametrize(
    "name",
    [
        "ACRU",
        "Shrub A",
        "Acer rubrum",
        "Northern red oak",
        "Unknown tree A",
        "Acer sp. 2",
        "Acer cf. rubrum L.",
        "Malus 'Evereste'",
        "Populus alba × P. tremula",
        "Populus alba L. x Populus tremula L.",
    ],
)
def test_other_names_are_unchanged(name):
    assert reduce_to_species(name) == name
