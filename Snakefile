# The entry point at the root of a checkout. The targets are defined in workflow/Snakefile.


include: "workflow/Snakefile"


WORKFLOW.set_default_target("all")
