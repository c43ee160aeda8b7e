# Needs results/{study}/checked/; makes the fits, their tables and the saved fit.
#
# Each model has one job per batch of training sets: one per split, `all` (every focal tree) and `plots` (each
# plot left out). Only fit_ensembles joins the models, so one model's settings and code refit no other.


rule find_neighbors:
    """Pair each focal tree with its neighbors, by k-d tree."""
    input:
        **STEM_FILES,
    output:
        **PAIR_FILES,
    log:
        "logs/{study}/find_neighbors.log",
    benchmark:
        "logs/{study}/find_neighbors.benchmark.tsv"
    wildcard_constraints:
        study=STUDY_PATTERN["neighborhood"],
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scale_resource(800, 50, input_factor=get_pair_count_factor),
        runtime=scale_resource(5, 0.1, input_factor=get_pair_count_factor),
    params:
        settings=get_settings("neighborhood/find_neighbors", *NEIGHBOR_SEARCH_SETTINGS),
    script:
        "../../scripts/neighborhood/find_neighbors.py"


for growth_model in growth_registry.MODELS:

    rule:
        """One model, for every focal species in a batch of training sets."""
        name:
            f"fit_{growth_model.name}"
        input:
            **STEM_FILES,
            **PAIR_FILES,
        output:
            manifest=get_growth_model_path(growth_model, MANIFEST_NAME),
            predictions=get_growth_model_path(growth_model, "predictions.parquet"),
        log:
            get_growth_model_log_path(growth_model, "log"),
        benchmark:
            get_growth_model_log_path(growth_model, "benchmark.tsv")
        wildcard_constraints:
            study=STUDY_PATTERN["neighborhood"],
            batch=GROWTH_BATCH_PATTERN,
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=scale_resource(800, 14),
            runtime=scale_resource(10, 0.05, input_factor=get_growth_batch_factor),
        params:
            settings=get_growth_model_settings(growth_model),
        script:
            "../../scripts/neighborhood/fit_model.py"


rule fit_ensembles:
    """Weight the models in each training set, and score every method."""
    input:
        trees=STEM_FILES["trees"],
        models=get_growth_model_files,
    output:
        **declare_outputs("neighborhood/fit_ensembles"),
        fit="results/{study}/models/ensembles.json",
    log:
        "logs/{study}/fit_ensembles.log",
    benchmark:
        "logs/{study}/fit_ensembles.benchmark.tsv"
    wildcard_constraints:
        study=STUDY_PATTERN["neighborhood"],
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scale_resource(800, 6),
        runtime=scale_resource(5, 0.02),
    params:
        settings=get_settings(
            "neighborhood/fit_ensembles",
            "radius",
            "census.min_distance_m",
            "census.min_neighbor_dbh_cm",
            "splits.count",
            extra=get_growth_manifest_setting,
            modules=GROWTH_PREDICTOR_MODULES,
        ),
    script:
        "../../scripts/neighborhood/fit_ensembles.py"


rule fit_block_tests:
    """The tests of neighbor effects, their effect sizes, and the responses that thinning uses."""
    input:
        **STEM_FILES,
        **PAIR_FILES,
    output:
        **declare_outputs("neighborhood/fit_block_tests"),
        fit="results/{study}/models/growth_responses.json",
    log:
        "logs/{study}/fit_block_tests.log",
    benchmark:
        "logs/{study}/fit_block_tests.benchmark.tsv"
    wildcard_constraints:
        study=STUDY_PATTERN["neighborhood"],
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scale_resource(800, 28),
        runtime=scale_resource(10, 0.05, input_factor=get_sign_flip_factor),
    params:
        settings=get_settings(
            "neighborhood/fit_block_tests", "pooling", "uncertainty.permutations", "uncertainty.block_size_m"
        ),
    script:
        "../../scripts/neighborhood/fit_block_tests.py"


rule fit_resamples:
    """Intervals for the likelihood model's competition coefficients, from resampled spatial blocks."""
    input:
        **STEM_FILES,
        **PAIR_FILES,
    output:
        **declare_outputs("neighborhood/fit_resamples"),
    log:
        "logs/{study}/fit_resamples.log",
    benchmark:
        "logs/{study}/fit_resamples.benchmark.tsv"
    wildcard_constraints:
        study=STUDY_PATTERN["neighborhood"],
    priority: 10  # the longest job starts first
    conda:
        ENVIRONMENT
    threads: get_resampling_threads
    resources:
        mem_mb=scale_resource(800, 28),
        runtime=scale_resource(10, 0.25, input_factor=get_resampling_factor),
    params:
        settings=get_settings(
            "neighborhood/fit_resamples",
            "splits.by",
            "pooling",
            "likelihood",
            "uncertainty.resamples",
            "uncertainty.block_size_m",
        ),
    script:
        "../../scripts/neighborhood/fit_resamples.py"


rule fit_radii:
    """The likelihood model at each radius, on the same focal trees."""
    input:
        **STEM_FILES,
    output:
        **declare_outputs("neighborhood/fit_radii"),
    log:
        "logs/{study}/fit_radii.log",
    benchmark:
        "logs/{study}/fit_radii.benchmark.tsv"
    wildcard_constraints:
        study=STUDY_PATTERN["neighborhood"],
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scale_resource(800, 200, input_factor=get_pair_count_factor),
        runtime=scale_resource(10, 1.5, input_factor=get_pair_count_factor),
    params:
        settings=get_settings(
            "neighborhood/fit_radii",
            *TRAINING_SET_SETTINGS,
            *NEIGHBOR_SEARCH_SETTINGS,
            "likelihood",
            "compare_radii",
        ),
    script:
        "../../scripts/neighborhood/fit_radii.py"


rule fit_climate_choice:
    """The LASSO's selection among candidate climate variables."""
    input:
        **STEM_FILES,
        **PAIR_FILES,
    output:
        **declare_outputs("neighborhood/fit_climate_choice"),
    log:
        "logs/{study}/fit_climate_choice.log",
    benchmark:
        "logs/{study}/fit_climate_choice.benchmark.tsv"
    wildcard_constraints:
        study=STUDY_PATTERN["neighborhood"],
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scale_resource(800, 14),
        runtime=scale_resource(10, 0.1),
    params:
        settings=get_settings(
            "neighborhood/fit_climate_choice", *TRAINING_SET_SETTINGS, "lasso.repeats", "climate_candidates"
        ),
    script:
        "../../scripts/neighborhood/fit_climate_choice.py"


rule save_fit:
    """Join the ensembles and the other fitted models into the saved fit."""
    input:
        ensembles=rules.fit_ensembles.output.fit,
        extensions=get_fit_extension_files,
    output:
        fit="results/{study}/fit.json",
    log:
        "logs/{study}/save_fit.log",
    wildcard_constraints:
        study=STUDY_PATTERN["neighborhood"],
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("neighborhood/save_fit", modules=GROWTH_PREDICTOR_MODULES),
    script:
        "../../scripts/neighborhood/save_fit.py"
