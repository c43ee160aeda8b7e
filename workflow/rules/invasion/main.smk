# Invasion screening. Needs a species table; makes error rates, a screening table, a page and a key.
#
# Fits save probabilities, never decisions, and read neither candidates nor external species. So limits,
# candidates and external species can change without a refit.


include: "functions.smk"
include: "validation.smk"
include: "models.smk"
include: "reporting.smk"


CHECK_FILES |= {study: list_invasion_summaries(study) for study in list_studies("invasion")}
