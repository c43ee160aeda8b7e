# Paths, input functions and resource functions of the curve rules.

import math
from types import SimpleNamespace

from woodcast.config.base import COMPARISON_SECTION
from woodcast.curves.models.forms import FORMS as CURVE_FORMS
from woodcast.curves.outputs import COMPARISON_TABLES as CURVE_COMPARISON_TABLES

CURVE_DATASET = {name: f"results/{{study}}/checked/{name}.parquet" for name in ("heights", "traits")}
CURVE_FITS = {
    name: f"results/{{study}}/fits/{{form}}/{name}.parquet"
    for name in ("diagnostics", "forecasts", "criteria")
}
CURVE_POSTERIORS = f"results/{{study}}/posteriors/{{form}}/{MANIFEST_NAME}"
MAX_CURVE_THREADS = 4


def list_external_curve_studies(study):
    """Return the other studies that `validate_on` names."""
    return [entry.name for entry in STUDIES[study].validate_on if entry.heights is None]


def list_curve_check_outputs(study, file_name):
    """Return this output of each check rule that the study's settings call for."""
    settings = STUDIES[study]
    is_used = {"": True, "new_species/": settings.new_species, "external/": settings.validate_on}
    return [f"results/{study}/checked/{prefix}{file_name}" for prefix in is_used if is_used[prefix]]


def list_curve_option_checks(study):
    return [f"results/{study}/checked/options/check.json"] if STUDIES[study].example_species else []


def expand_curve_forms(pattern):
    return lambda wildcards: expand(pattern, study=wildcards.study, form=STUDIES[wildcards.study].forms)


def expand_external_curve_studies(pattern):
    return lambda wildcards: expand(pattern, study=list_external_curve_studies(wildcards.study))


def list_curve_study_tables(name):
    """Return the Parquet file of this table for every curve study."""
    get_paths = get_result_tables(name)
    return [path for study in list_studies("curves") for path in get_paths(SimpleNamespace(study=study))]


def get_curve_thread_count(wildcards):
    """Run folds in parallel, unless the fit jobs alone can use all cores: compilation uses only one."""
    if WORKFLOW.local_cores is None:
        return MAX_CURVE_THREADS
    job_count = sum(len(STUDIES[study].forms) for study in list_studies("curves"))
    return min(MAX_CURVE_THREADS, math.ceil(WORKFLOW.local_cores / job_count))


def get_curve_fit_priority(wildcards):
    """Start the longest jobs first, so that no core idles at the end. More parameters take longer."""
    return len(CURVE_FORMS[wildcards.form].parameters)


def estimate_curve_fit_minutes(wildcards):
    """Return the runtime that is independent of the heights. The trait file's size is a proxy for the folds."""
    study = STUDIES[wildcards.study]
    slowdown = study.sampler.draws / 500
    traits_path = Path(CURVE_DATASET["traits"].format(study=study.name))
    kilobytes = traits_path.stat().st_size / 1000 if traits_path.exists() else 0
    return slowdown * (15 + (kilobytes**2 if study.validation.method == "loso" else kilobytes))


def get_curve_study_labels(wildcards):
    """Return the studies' labels. If only some studies are simulated, their labels say so."""
    is_simulated = {name: STUDIES[name].is_simulated for name in list_studies("curves")}
    all_simulated = all(is_simulated.values())
    labels = [
        f"{name} (simulated)" if simulated and not all_simulated and "simulated" not in name else name
        for name, simulated in is_simulated.items()
    ]
    return {"simulated": all_simulated, "labels": labels}
