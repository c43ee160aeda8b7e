from woodcast.invasion.config import NEW_SPECIES_TABLES, InvasionStudy
from woodcast.invasion.pipeline.validate import validate_new_species
from woodcast.invasion.preprocessing.dataset import ReferenceTables, SpeciesDataset
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    study, name = job.load_study(InvasionStudy), job.wildcards.table
    species, native_ranges = getattr(study, name), getattr(study, NEW_SPECIES_TABLES[name])
    dataset = SpeciesDataset.load(job.input.plants, job.input.design)
    references = ReferenceTables.load(job.input.ranges, job.input.record_counts)
    validated = validate_new_species(name, species, native_ranges, dataset, references, study)
    validated.save(job.output.plants, job.output.excluded, job.output.summary)


if __name__ == "__main__":
    run_job(main)
