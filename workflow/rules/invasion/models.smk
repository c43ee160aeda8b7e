# Needs the validated species; makes the fitted models, the result tables and the exported keys.


rule fit_forest:
    """A forest for each fold and one for all species, with out-of-bag and held-out probabilities."""
    input:
        **INVASION_DATASET,
    output:
        forest="results/{study}/models/{forest}/forest.npz",
        surrogates="results/{study}/models/{forest}/models.json",
        predictions="results/{study}/models/{forest}/predictions.parquet",
        importance="results/{study}/models/{forest}/importance.parquet",
    log:
        "logs/{study}/fit_forest/{forest}.log",
    benchmark:
        "logs/{study}/fit_forest/{forest}.benchmark.tsv"
    wildcard_constraints:
        study=STUDY_PATTERN["invasion"],
        forest=build_wildcard_pattern(spec.name for spec in invasion_registry.FOREST_MODELS),
    conda:
        ENVIRONMENT
    threads: get_invasion_forest_threads
    resources:
        mem_mb=scale_resource(1500, 6000, input_factor=get_invasion_tree_factor),
        runtime=scale_resource(10, 60, input_factor=get_invasion_tree_factor),
    params:
        settings=get_invasion_forest_settings,
    script:
        "../../scripts/invasion/fit_forest.py"


rule fit_simple_models:
    """CART and the key models, for each fold and for all species."""
    input:
        **INVASION_DATASET,
        study_keys=get_invasion_checked_files("keys.json", "keys"),
    output:
        models="results/{study}/models/simple/models.json",
        predictions="results/{study}/models/simple/predictions.parquet",
    log:
        "logs/{study}/fit_simple_models.log",
    benchmark:
        "logs/{study}/fit_simple_models.benchmark.tsv"
    wildcard_constraints:
        study=STUDY_PATTERN["invasion"],
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scale_resource(800, 500),
        runtime=scale_resource(10, 10),
    params:
        settings=get_invasion_fit_settings("invasion/fit_simple_models", invasion_registry.SIMPLE_MODELS),
    script:
        "../../scripts/invasion/fit_simple_models.py"


rule judge_models:
    """Tune thresholds on the saved probabilities, then score and compare the models."""
    input:
        **INVASION_DATASET,
        models=get_invasion_fit_files("forest.npz", "models.json"),
        predictions=get_invasion_fit_files("predictions.parquet"),
        importance=f"{INVASION_FOREST_DIRECTORY}/importance.parquet",
        external=get_invasion_checked_files("plants.parquet", "external"),
    output:
        **declare_outputs("invasion/judge_models"),
        key_manifest=f"results/{{study}}/keys/{MANIFEST_NAME}",
    log:
        "logs/{study}/judge_models.log",
    benchmark:
        "logs/{study}/judge_models.benchmark.tsv"
    wildcard_constraints:
        study=STUDY_PATTERN["invasion"],
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scale_resource(800, 20),
        runtime=scale_resource(10, 0.1),
    params:
        settings=get_settings(
            "invasion/judge_models", "decisions", "permutations", modules=INVASION_MODEL_MODULES
        ),
    script:
        "../../scripts/invasion/judge_models.py"


rule screen_plants:
    """Screen the candidates and the species of uncertain status, and list the excluded rows."""
    input:
        **INVASION_DATASET,
        models=get_invasion_fit_files("forest.npz", "models.json"),
        predictions=get_invasion_fit_files("predictions.parquet"),
        tables=get_result_tables(rules=["judge_models"]),
        new_species=get_invasion_checked_files("plants.parquet", *NEW_SPECIES_TABLES),
        excluded=rules.check_invasion.output.excluded,
        new_species_excluded=get_invasion_checked_files("excluded.parquet", *NEW_SPECIES_TABLES),
    output:
        **declare_outputs("invasion/screen_plants"),
    log:
        "logs/{study}/screen_plants.log",
    wildcard_constraints:
        study=STUDY_PATTERN["invasion"],
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("invasion/screen_plants", "decisions", modules=INVASION_MODEL_MODULES),
    script:
        "../../scripts/invasion/screen_plants.py"
