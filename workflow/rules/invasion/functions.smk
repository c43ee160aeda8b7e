# Input, params and resource functions of the invasion rules.

from woodcast.invasion.config import NEW_SPECIES_TABLES
from woodcast.invasion.models import registry as invasion_registry

INVASION_DATASET = {
    "plants": "results/{study}/checked/plants.parquet",
    "design": "results/{study}/checked/design.json",
}
INVASION_FOREST_DIRECTORY = f"results/{{study}}/models/{invasion_registry.FOREST.name}"
# Saved models are loaded by class name, so the code hash cannot find these modules through imports.
INVASION_MODEL_MODULES = [spec.model_class.partition(":")[0] for spec in invasion_registry.MODELS.values()]
# The directory under checked/ of each optional input, and the setting that enables it.
INVASION_OPTIONAL_INPUTS = {name: name for name in NEW_SPECIES_TABLES} | {"keys": "key_files.key"}


def list_invasion_checked_files(study, file_name, directories):
    """Return a file from each of these directories whose optional input the study sets."""
    return [
        f"results/{study}/checked/{directory}/{file_name}"
        for directory in directories
        if get_setting(STUDIES[study], INVASION_OPTIONAL_INPUTS[directory])
    ]


def list_invasion_summaries(study):
    optional_summaries = list_invasion_checked_files(study, "check.json", INVASION_OPTIONAL_INPUTS)
    return [f"results/{study}/checked/check.json", *optional_summaries]


def get_invasion_checked_files(file_name, *directories):
    return lambda wildcards: list_invasion_checked_files(wildcards.study, file_name, directories)


def get_invasion_fit_files(*file_names):
    """Return an input function for these files of every fit job. Only a forest's job has forest.npz."""

    def list_paths(wildcards):
        forest_names = invasion_registry.list_forest_names(STUDIES[wildcards.study])
        return [
            f"results/{wildcards.study}/models/{directory}/{file_name}"
            for directory in ["simple", *forest_names]
            for file_name in file_names
            if directory in forest_names or file_name != "forest.npz"
        ]

    return list_paths


def get_invasion_fit_settings(script, specs):
    """Return a params function with the settings and code of these models."""
    setting_names = sorted({name for spec in specs for name in spec.settings})
    return get_settings(
        script, *setting_names, modules=[spec.fit_function.partition(":")[0] for spec in specs]
    )


def get_invasion_forest_settings(wildcards):
    specs = invasion_registry.list_with_surrogates(wildcards.forest)
    return get_invasion_fit_settings("invasion/fit_forest", specs)(wildcards)


def list_invasion_new_species_files(wildcards):
    return get_input_files(wildcards.table, NEW_SPECIES_TABLES[wildcards.table])(wildcards)


def get_invasion_new_species_settings(wildcards):
    setting_names = wildcards.table, NEW_SPECIES_TABLES[wildcards.table], "naturalized", "blank_outcome"
    return get_settings("invasion/check_new_species", *setting_names)(wildcards)


def list_invasion_key_files(wildcards):
    """Return the user's key files. Example keys are tracked only by hash: their path varies by install."""
    return filter_available_paths(name for _, name in STUDIES[wildcards.study].key_files if name)


def hash_invasion_key_files(wildcards):
    paths = STUDIES[wildcards.study].key_files.resolve_paths()
    return {"key_hashes": {setting: compute_file_hash(path) for setting, path in paths.items()}}


def get_invasion_stand_in_note(wildcards):
    return {"stand_in_note": STUDIES[wildcards.study].stand_in_note}


def get_invasion_forest_threads(wildcards):
    """A small tree's fit mostly holds the GIL, so only a species table above 60 kB benefits from threads."""
    paths = filter(os.path.isfile, STUDIES[wildcards.study].species.path)
    return 6 if sum(map(os.path.getsize, paths)) > 60_000 else 1


def get_invasion_tree_factor(wildcards):
    return STUDIES[wildcards.study].forest.trees / 1000
