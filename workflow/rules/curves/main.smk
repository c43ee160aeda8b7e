# Growth curves. Needs each study's heights and traits; makes results/{study}/ and results/all-curves/.


include: "functions.smk"
include: "validate.smk"
include: "fit.smk"
include: "report.smk"
include: "compare.smk"


CHECK_FILES |= {
    study: list_curve_check_outputs(study, "check.json") + list_curve_option_checks(study)
    for study in list_studies("curves")
}
