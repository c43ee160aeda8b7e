from woodcast.io.files import write_text
from woodcast.snakemake_support.job import Job, run_job


def main(job: Job) -> None:
    lines = ["These results rest on public data. Cite them when you publish:", *job.settings["credits"]]
    write_text(job.output.credits, "\n\n".join(lines) + "\n")


if __name__ == "__main__":
    run_job(main)
