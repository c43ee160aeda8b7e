import itertools

import pandas as pd
import pytest

from tests.curves.conftest import validate_tables
from woodcast.curves.pipeline.validate import validate_new_species
from woodcast.exceptions import InputError


def test_species_without_a_trait_row_is_kept_with_a_note(small_survey):
    dataset, report = validate_tables(small_survey.heights, small_survey.traits.iloc[1:])
    assert dataset.traits.loc["Shrub 01"].isna().all()
    assert any("no row for Shrub 01" in note for note in report.summary.notes)


def test_constant_and_unique_text_columns_are_dropped_with_a_note(small_survey):
    traits = small_survey.traits.assign(comment=small_survey.traits["species"] + "!", plot=1)
    dataset, report = validate_tables(small_survey.heights, traits)
    assert list(dataset.traits) == ["leaf_n", "seed_mass", "sla", "stem_density"]
    assert sum("is not used as a trait" in note for note in report.summary.notes) == 2


def test_conflicting_rows_matter_only_for_species_with_heights(small_survey):
    heights, traits = small_survey.heights, small_survey.traits
    unused_rows = traits.head(2).assign(species="Quercus robur")
    dataset, report = validate_tables(heights, pd.concat([traits, unused_rows]))
    pd.testing.assert_frame_equal(dataset.traits, validate_tables(heights, traits)[0].traits)
    assert len(report.excluded) == 2
    with pytest.raises(InputError, match="rows that differ"):
        validate_new_species(unused_rows, dataset.traits)


def rename_first_species(survey, height_name, trait_name):
    return survey.heights.replace("Shrub 01", height_name), survey.traits.replace("Shrub 01", trait_name)


@pytest.mark.parametrize("other_name", ["Acacia latifolia", "Acacia sp. 2", "Banksia longifolia"])
def test_relative_in_the_trait_table_is_not_a_misspelling(small_survey, other_name):
    dataset, report = validate_tables(*rename_first_species(small_survey, "Acacia longifolia", other_name))
    assert dataset.traits.loc["Acacia longifolia"].isna().all()
    assert any("no row for Acacia longifolia" in note for note in report.summary.notes)


@pytest.mark.parametrize("misspelling", ["Acacia longifolium", "Accacia longifolia", "Acacia longifoila"])
def test_misspelling_in_the_trait_table_is_rejected(small_survey, misspelling):
    with pytest.raises(InputError, match=f"nearest: {misspelling}"):
        validate_tables(*rename_first_species(small_survey, "Acacia longifolia", misspelling))


@pytest.mark.parametrize(
    "names", list(itertools.permutations(["Acacia longifolia", "Acacia longifolia (Andrews) Willd."]))
)
def test_names_match_without_their_authors(small_survey, names):
    dataset, _ = validate_tables(*rename_first_species(small_survey, *names))
    assert dataset.traits.loc[names[0], "sla"] == small_survey.traits["sla"][0]
