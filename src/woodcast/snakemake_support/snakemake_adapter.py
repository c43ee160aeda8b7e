"""The only uses of Snakemake's private interfaces. tests/workflow fails if one of them changes."""

import os
import shlex
import sys
import threading
from functools import cached_property
from pathlib import Path
from typing import Any

import snakemake.workflow
from snakemake.persistence.db import DbPersistence
from snakemake.persistence.file import FilePersistence
from snakemake.scheduling.job_scheduler import JobScheduler
from snakemake.settings.enums import RerunTrigger, StrictDagEvaluation
from snakemake.settings.types import DeploymentMethod

from woodcast.io.files import compute_file_hash
from woodcast.snakemake_support.job_logs import has_permanent_error
from woodcast.snakemake_support.page_status import PAGE_PATHS
from woodcast.snakemake_support.provenance import find_rerun_reason, get_record_path
from woodcast.snakemake_support.run_hooks import RunHooks


class WorkflowAdapter:
    """Wraps the `workflow` object of a Snakefile."""

    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        # Under `use rule`, these are woodcast's rules alone. The set grows as they are defined.
        self._rules = workflow.modifier.rules
        self.hooks = RunHooks(lambda: self.current_outputs)

    @property
    def command_line_config_files(self) -> list[Path]:
        return list(map(Path, self._workflow.overwrite_configfiles))

    @property
    def project_config_files(self) -> list[Path]:
        """The `configfile` of a project that imports woodcast as a module."""
        return list(map(Path, self._workflow.configfiles))

    @property
    def local_cores(self) -> int | None:
        """The value of --cores, or None if jobs run on a cluster."""
        is_cluster = self._workflow.non_local_exec or self._workflow.remote_exec
        return None if is_cluster else self._workflow.cores

    @property
    def uses_conda(self) -> bool:
        return DeploymentMethod.CONDA in self._workflow.deployment_settings.deployment_method

    @property
    def is_dry_run(self) -> bool:
        return self._workflow.output_settings.dryrun

    @cached_property
    def current_outputs(self) -> set[str]:
        """The outputs of all jobs that the two pages depend on, whatever the targets of this run."""
        outputs: set[str] = set()
        pending_paths = list(PAGE_PATHS.values())
        while pending_paths:
            if (path := pending_paths.pop()) in outputs:
                continue
            if rule := next((rule for rule in self._rules if rule.is_producer(path)), None):
                wildcards = rule.get_wildcards(path)
                outputs.update(map(str, rule.expand_output(wildcards)[0]))
                pending_paths += map(str, rule.expand_input(wildcards)[0])
        return outputs

    def has_producer(self, path: str) -> bool:
        return any(rule.is_producer(path) for rule in self._workflow.rules)

    def set_default_target(self, rule_name: str) -> None:
        """Snakemake discards the default target of an included file."""
        self._workflow.default_target = rule_name

    def is_recorded(self, job: Any) -> bool:
        """Whether the job writes a provenance record."""
        return not job.is_group() and job.rule in self._rules and bool(job.output)

    def install(self) -> None:
        """Replace Snakemake's rerun logic and scheduler. A profile would not apply to a module import."""
        _allow_spaces_in_interpreter_path()
        if not self._workflow.is_main_process:
            return
        for base in (FilePersistence, DbPersistence):
            setattr(snakemake.workflow, base.__name__, _extend_persistence(base, self))
        snakemake.workflow.JobScheduler = _extend_scheduler(self)


def _configure_dag(dag: Any) -> None:
    settings = dag.workflow.dag_settings
    # The code trigger compares a script's mtime, so it would refit everything after a checkout.
    settings.rerun_triggers = frozenset(settings.rerun_triggers) - {RerunTrigger.CODE}
    settings.max_checksum_file_size = dag.max_checksum_file_size = sys.maxsize
    settings.force_incomplete = True
    # Otherwise an error in an input function leaves an existing result as if it were up to date.
    settings.strict_evaluation = frozenset({*settings.strict_evaluation, StrictDagEvaluation.FUNCTIONS})


def _extend_persistence(base: Any, adapter: WorkflowAdapter) -> Any:
    class RecordPersistence(base):
        """Answers for woodcast's jobs from their provenance records, and ignores `.snakemake/` and mtimes."""

        def __init__(self, dag: Any, **options: Any) -> None:
            _configure_dag(dag)  # its settings do not exist yet while a Snakefile is parsed
            super().__init__(dag=dag, **options)

        def params_changed(self, job: Any, file: Any = None) -> Any:
            if not adapter.is_recorded(job):
                return super().params_changed(job, file)
            inputs, outputs = list(map(str, job.input)), list(map(str, job.output))
            record_path = get_record_path(job.rule.name, job.wildcards_dict, outputs)
            return find_rerun_reason(record_path, job.params.settings, inputs, outputs) or False

        def input_checksums(self, job: Any, input_path: Any) -> set[Any]:
            if not adapter.is_recorded(job):
                return super().input_checksums(job, input_path)
            # A newer mtime alone is no change. `params_changed` compares the content.
            return {f"sha256:{compute_file_hash(input_path)}"}

        def has_metadata(self, job: Any) -> bool:
            return adapter.is_recorded(job) or super().has_metadata(job)

        def has_outdated_metadata(self, job: Any) -> bool:
            return not adapter.is_recorded(job) and super().has_outdated_metadata(job)

        def input_changed(self, job: Any, file: Any = None) -> Any:
            return () if adapter.is_recorded(job) else super().input_changed(job, file)

    return RecordPersistence


def _extend_scheduler(adapter: WorkflowAdapter) -> Any:
    class Scheduler(JobScheduler):
        _timer: threading.Timer | None = None

        def schedule(self) -> bool:
            if self.dryrun or self.touch:
                return super().schedule()
            # The `check` target lists the errors of all studies, so the first failure must not stop it.
            self.keepgoing |= set(self.workflow.dag_settings.targets) == {"check"}
            _quote_status_script(self.workflow)
            jobs = filter(adapter.is_recorded, self.workflow.dag.needrun_jobs())
            adapter.hooks.handle_start(job.rule.name for job in jobs)
            try:
                return super().schedule()
            finally:
                adapter.hooks.handle_end()

        def _handle_error(self, job: Any, postprocess_job: bool = True) -> None:
            """Retry only a job that was killed or ran out of memory. Any other error would recur."""
            if adapter.is_recorded(job) and has_permanent_error(Path(job.log[0])):
                job.attempt = job.restart_times + 1
            super()._handle_error(job, postprocess_job)

        def _schedule_reevalutation(self, delay: int) -> None:
            """Snakemake starts a timer in every round, and each timer starts a round, so they accumulate.

            One is needed only while the job rate limit holds jobs back, or for queue input.
            """
            limiter = self.job_rate_limiter
            if limiter is None or not limiter.get_free_jobs() or self.workflow.dag.queue_input_jobs:
                if self._timer:
                    self._timer.cancel()
                self._timer = threading.Timer(delay, self._open_jobs.release)
                self._timer.daemon = True
                self._timer.start()

    return Scheduler


def _quote_status_script(workflow: Any) -> None:
    """cluster-generic runs a profile's status script by an unquoted path from the initial directory."""
    command = getattr(workflow.executor_settings, "status_cmd", None)
    if command and (script := Path(workflow.workdir_init, command)).is_file():
        workflow.executor_settings.status_cmd = shlex.quote(str(script))


def _allow_spaces_in_interpreter_path() -> None:
    """Snakemake puts `sys.executable` into shell commands unquoted, so resolve it through PATH instead."""
    if shlex.quote(sys.executable) != sys.executable:
        interpreter = Path(sys.executable)
        os.environ["PATH"] = os.pathsep.join([str(interpreter.parent), os.getenv("PATH", "")])
        sys.executable = interpreter.name
