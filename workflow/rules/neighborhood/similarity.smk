# Needs species' traits or a phylogeny; makes the test and the model of similarity.


rule check_similarity:
    """Validate the traits and the phylogeny, and compute each neighbor species' distances."""
    input:
        get_input_files("traits", "phylogeny"),
        trees=STEM_FILES["trees"],
    output:
        features="results/{study}/checked/similarity/features.parquet",
        excluded="results/{study}/checked/similarity/excluded.parquet",
        summary="results/{study}/checked/similarity/check.json",
    log:
        "logs/{study}/check_similarity.log",
    wildcard_constraints:
        study=STUDY_PATTERN["neighborhood"],
    priority: 100
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("neighborhood/extensions/check_similarity", "traits", "phylogeny", "similarity"),
    script:
        "../../scripts/neighborhood/extensions/check_similarity.py"


rule fit_similarity:
    """Test similarity, and fit its structure beside the other four in every split."""
    input:
        **STEM_FILES,
        **PAIR_FILES,
        features=rules.check_similarity.output.features,
    output:
        **declare_outputs("neighborhood/extensions/fit_similarity"),
        fit="results/{study}/models/similarity.json",
    log:
        "logs/{study}/fit_similarity.log",
    benchmark:
        "logs/{study}/fit_similarity.benchmark.tsv"
    wildcard_constraints:
        study=STUDY_PATTERN["neighborhood"],
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scale_resource(800, 28),
        runtime=scale_resource(10, 0.25),
    params:
        settings=get_settings(
            "neighborhood/extensions/fit_similarity",
            *TRAINING_SET_SETTINGS,
            "likelihood",
            "uncertainty.permutations",
            "uncertainty.block_size_m",
        ),
    script:
        "../../scripts/neighborhood/extensions/fit_similarity.py"


rule plot_similarity:
    """The skill of the similarity structure beside the other four."""
    input:
        tables=get_result_tables(rules=["fit_similarity"]),
    output:
        **declare_outputs("neighborhood/plotting/plot_similarity"),
    log:
        "logs/{study}/plot_similarity.log",
    wildcard_constraints:
        study=STUDY_PATTERN["neighborhood"],
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("neighborhood/plotting/plot_similarity"),
    script:
        "../../scripts/neighborhood/plotting/plot_similarity.py"
