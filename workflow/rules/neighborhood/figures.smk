# Needs a neighborhood study's tables and fits; makes its figures.


rule plot_neighborhood:
    """Predictive skill, residuals and maps."""
    input:
        **CENSUS_FILES,
        tables=get_result_tables(rules=["fit_ensembles"]),
    output:
        **declare_outputs("neighborhood/plotting/plot_neighborhood"),
    log:
        "logs/{study}/plot_neighborhood.log",
    wildcard_constraints:
        study=STUDY_PATTERN["neighborhood"],
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("neighborhood/plotting/plot_neighborhood", "radius"),
    script:
        "../../scripts/neighborhood/plotting/plot_neighborhood.py"


rule plot_neighbor_effects:
    """Each focal species' neighbor effects and fitted curves."""
    input:
        **STEM_FILES,
        **PAIR_FILES,
        manifests=get_likelihood_manifests,
        tables=get_result_tables(rules=["fit_ensembles", "fit_resamples"]),
    output:
        **declare_outputs("neighborhood/plotting/plot_neighbor_effects"),
    log:
        "logs/{study}/plot_neighbor_effects.log",
    benchmark:
        "logs/{study}/plot_neighbor_effects.benchmark.tsv"
    wildcard_constraints:
        study=STUDY_PATTERN["neighborhood"],
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scale_resource(800, 14),
        runtime=scale_resource(15, 0.01),
    params:
        settings=get_settings("neighborhood/plotting/plot_neighbor_effects"),
    script:
        "../../scripts/neighborhood/plotting/plot_neighbor_effects.py"


rule plot_effect_sizes:
    """Each species' change in growth with crowding and with conspecific neighbors."""
    input:
        tables=get_result_tables(rules=["fit_block_tests"]),
    output:
        **declare_outputs("neighborhood/plotting/plot_effect_sizes"),
    log:
        "logs/{study}/plot_effect_sizes.log",
    wildcard_constraints:
        study=STUDY_PATTERN["neighborhood"],
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("neighborhood/plotting/plot_effect_sizes"),
    script:
        "../../scripts/neighborhood/plotting/plot_effect_sizes.py"


rule plot_radius:
    """Test R² and the lowest AICc by radius."""
    input:
        tables=get_result_tables(rules=["fit_radii"]),
    output:
        **declare_outputs("neighborhood/plotting/plot_radius"),
    log:
        "logs/{study}/plot_radius.log",
    wildcard_constraints:
        study=STUDY_PATTERN["neighborhood"],
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("neighborhood/plotting/plot_radius"),
    script:
        "../../scripts/neighborhood/plotting/plot_radius.py"


rule plot_extrapolation:
    """Predictive skill in plots that were left out."""
    input:
        tables=get_result_tables("extrapolation"),
    output:
        **declare_outputs("neighborhood/plotting/plot_extrapolation"),
    log:
        "logs/{study}/plot_extrapolation.log",
    wildcard_constraints:
        study=STUDY_PATTERN["neighborhood"],
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_settings("neighborhood/plotting/plot_extrapolation"),
    script:
        "../../scripts/neighborhood/plotting/plot_extrapolation.py"
