# Paths, input functions and resource functions of the neighborhood rules. It holds no rules.

from woodcast.neighborhood.config import ALL_TREES_BATCH, PLOTS_BATCH
from woodcast.neighborhood.models import registry as growth_registry
from woodcast.neighborhood.outputs import TABLES as GROWTH_TABLES

GROWTH_BATCH_PATTERN = rf"\d+|{ALL_TREES_BATCH}|{PLOTS_BATCH}"
STEM_FILES = {
    "trees": "results/{study}/checked/trees.parquet",
    "neighbors": "results/{study}/checked/neighbors.parquet",
}
CENSUS_FILES = STEM_FILES | {
    "records": "results/{study}/checked/records.parquet",
    "outlines": "results/{study}/checked/outlines.json",
    "excluded": "results/{study}/checked/excluded.parquet",
    "summary": "results/{study}/checked/check.json",
}
PAIR_FILES = {
    "offsets": "results/{study}/models/pair_offsets.parquet",
    "pairs": "results/{study}/models/pairs.parquet",
}

CENSUS_TABLE_SETTINGS = ["trees", "stem_map", "plots", "outline"]
NEW_STEM_TABLE_SETTINGS = ["new_stems", "new_plots", "new_outline", "plots"]
STEM_READER_SETTINGS = ["dbh_unit", "coordinate_unit", "trust_units", "alive", "radius"]
NEIGHBOR_SEARCH_SETTINGS = ["radius", "census.min_distance_m", "census.neighbor_window_years"]
TRAINING_SET_SETTINGS = ["splits", "folds", "pooling"]

GROWTH_PREDICTOR_MODULES = [path.partition(":")[0] for path in growth_registry.PREDICTOR_CLASSES.values()]
GROWTH_FINDING_RULES = {spec.rule for spec in GROWTH_TABLES} - {
    "list_neighborhood_findings",
    "list_stems",
    "fit_resamples",
}


def list_optional_check_files(study, file_name):
    """Return one file of each optional check that the study has."""
    settings = STUDIES[study]
    conditions = {
        "survival": settings.models_survival,
        "similarity": settings.models_similarity,
        "new_stems": settings.new_stems,
        "thinning": settings.thinning,
    }
    return [
        f"results/{study}/checked/{name}/{file_name}" for name, condition in conditions.items() if condition
    ]


def list_neighborhood_check_files(study):
    paths = [f"results/{study}/checked/check.json", f"results/{study}/checked/options/check.json"]
    return paths + list_optional_check_files(study, "check.json")


def get_excluded_stem_files(wildcards):
    census_path = CENSUS_FILES["excluded"].format(study=wildcards.study)
    return [census_path, *list_optional_check_files(wildcards.study, "excluded.parquet")]


def get_fit_extension_files(wildcards):
    study = STUDIES[wildcards.study]
    conditions = {
        "growth_responses": True,
        "mortality": study.models_survival,
        "similarity": study.models_similarity,
    }
    return [f"results/{study.name}/models/{name}.json" for name, condition in conditions.items() if condition]


def get_thinned_stand_file(wildcards):
    is_census = STUDIES[wildcards.study].thinning.stand == "census"
    return f"results/{wildcards.study}/checked/{'records' if is_census else 'new_stems/stems'}.parquet"


def get_thinned_plots_setting(wildcards):
    is_census = STUDIES[wildcards.study].thinning.stand == "census"
    return {"same_plots": True} if is_census else get_same_plots_setting(wildcards)


def get_growth_model_log_path(model, suffix, study="{study}", batch="{batch}"):
    return f"logs/{study}/fit_{model.name}/{batch}.{suffix}"


def get_growth_model_path(model, file_name, study="{study}", batch="{batch}"):
    return f"results/{study}/models/{model.name}/{batch}/{file_name}"


def map_growth_model_paths(wildcards, file_name):
    """Return the path of one file of every batch of the study, by model name and batch."""
    study = STUDIES[wildcards.study]
    return {
        model.name: {
            batch: get_growth_model_path(model, file_name, study.name, batch)
            for batch in model.select_batches(study.list_batches(study.evaluates_extrapolation))
        }
        for model in growth_registry.MODELS
    }


def get_growth_model_files(wildcards):
    return [
        path
        for file_name in (MANIFEST_NAME, "predictions.parquet")
        for paths in map_growth_model_paths(wildcards, file_name).values()
        for path in paths.values()
    ]


def get_growth_manifest_setting(wildcards):
    return {"manifests": map_growth_model_paths(wildcards, MANIFEST_NAME)}


def get_likelihood_manifests(wildcards):
    paths = map_growth_model_paths(wildcards, MANIFEST_NAME)[growth_registry.LIKELIHOOD.name]
    return [path for batch, path in paths.items() if batch != PLOTS_BATCH]


def get_growth_model_settings(model):
    return get_settings(
        "neighborhood/fit_model",
        *TRAINING_SET_SETTINGS,
        *model.settings,
        extra=lambda wildcards: {"function": model.function},
        modules=[model.function.partition(":")[0]],
    )


def get_same_plots_setting(wildcards):
    return {"same_plots": STUDIES[wildcards.study].new_plots is None}


def get_growth_batch_factor(wildcards):
    """A batch has up to 20 training sets when plots are left out, and several with splits from a column."""
    study = STUDIES[wildcards.study]
    training_set_count = 20 if wildcards.batch == PLOTS_BATCH or study.splits.by == "column" else 1
    return training_set_count * study.folds / 10 * max(1, study.lasso.repeats / 100)


def get_resampling_factor(wildcards):
    return max(1, STUDIES[wildcards.study].uncertainty.resamples / 400)


def get_sign_flip_factor(wildcards):
    return max(1, STUDIES[wildcards.study].uncertainty.permutations / 999)


def get_resampling_threads(wildcards):
    """Resampling is about a third of a study's work, so it takes a third of the local cores, up to 4."""
    return min(4, -(-WORKFLOW.local_cores // 3)) if WORKFLOW.local_cores else 4


def get_pair_count_factor(wildcards):
    """The number of pairs is proportional to the squared radius."""
    study = STUDIES[wildcards.study]
    return (max([study.radius, *study.radii]) / 15) ** 2
