# Public data. Needs resources/sources.yaml; makes resources/downloads/ and resources/prepared/.

from woodcast.config.base import Source
from woodcast.snakemake_support.source_rules import get_download_settings, get_recipe_settings

# Every recipe's files are valid targets, whether or not a study uses them.
SOURCES = {name: Source(dataset=name) for name in load_manifest()}
SOURCES |= {study.source.directory_name: study.source for study in STUDIES.values() if study.source}


rule download_source:
    """One public file, from its pinned URL or from WOODCAST_MIRROR, checked against its SHA-256."""
    output:
        file="resources/downloads/{dataset}/{file}",
    log:
        "logs/sources/download/{dataset}/{file}.log",
    wildcard_constraints:
        dataset=build_wildcard_pattern(load_manifest()),
        file=build_wildcard_pattern({file for dataset in load_manifest().values() for file in dataset.files}),
    priority: 100
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=get_download_settings,
    script:
        "../scripts/sources/download_source.py"


for directory_name, source in SOURCES.items():
    dataset = load_manifest()[source.dataset]

    rule:
        name:
            "prepare_{}".format(re.sub(r"\W", "_", directory_name))
        input:
            [f"{DOWNLOAD_DIRECTORY}/{source.dataset}/{file}" for file in dataset.files],
        output:
            **{table: f"{PREPARED_DIRECTORY}/{directory_name}/{table}.csv" for table in dataset.tables},
        log:
            f"logs/sources/prepare/{directory_name}.log",
        priority: 100
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=get_recipe_settings(source),
        script:
            "../scripts/sources/prepare_source.py"
