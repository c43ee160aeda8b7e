# Loads the config, and binds the names that all rule files share. It holds no rules.

from woodcast.config.datasets import load_manifest
from woodcast.io.file_sets import MANIFEST_NAME
from woodcast.io.files import compute_file_hash
from woodcast.paths import DEMO_DIRECTORY, DOWNLOAD_DIRECTORY, PREPARED_DIRECTORY, ROOT_DIRECTORY
from woodcast.run_config import ANALYSES
from woodcast.snakemake_support.config_files import load_run_config
from woodcast.snakemake_support.resources import scale_resource
from woodcast.snakemake_support.rule_context import RuleContext, build_wildcard_pattern
from woodcast.snakemake_support.rule_outputs import declare_outputs
from woodcast.snakemake_support.settings import get_setting
from woodcast.snakemake_support.snakemake_adapter import WorkflowAdapter

WORKFLOW = WorkflowAdapter(workflow)
WORKFLOW.install()

CONTEXT = RuleContext(load_run_config(config, WORKFLOW), WORKFLOW)
list_studies = CONTEXT.list_studies
filter_available_paths = CONTEXT.filter_available_paths
get_input_files = CONTEXT.get_input_files
get_result_tables = CONTEXT.get_result_tables
get_section_inputs = CONTEXT.get_section_inputs
get_settings = CONTEXT.get_settings
get_section_settings = CONTEXT.get_section_settings

STUDIES = CONTEXT.studies
STUDY_PATTERN = {analysis: build_wildcard_pattern(list_studies(analysis)) for analysis in ANALYSES}
ENVIRONMENT = str(ROOT_DIRECTORY / "envs/woodcast.yaml")

# Each analysis adds its studies, with the paths of their validation summaries.
CHECK_FILES = {}
