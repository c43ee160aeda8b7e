import pkgutil

import pytest

from woodcast.curves.outputs import FIGURES
from woodcast.curves.pipeline.evaluate import compare_studies
from woodcast.curves.plotting.elements import StudyPlotData


@pytest.mark.parametrize(
    "fixture_name",
    ["one_fold_raised_results", "single_species_results", "unconverged_results", "all_folds_raised_results"],
)
def test_each_figure_has_axes_or_a_placeholder_for_incomplete_results(fixture_name, request):
    results = request.getfixturevalue(fixture_name)
    arguments_by_rule = {
        "plot_curves": StudyPlotData(results.data.heights, results.tables, results.data.species[0]),
        "plot_curves_species": results.tables,
        "plot_curves_comparison": compare_studies({"study": results.tables}),
    }
    for spec in FIGURES:
        if spec.rule in arguments_by_rule:
            figure = pkgutil.resolve_name(spec.function)(arguments_by_rule[spec.rule])
            assert figure.axes or figure.texts[0].get_text().startswith("No "), spec.name
