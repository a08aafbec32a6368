# regbench: study files to datasets, rate tables, figures and a report.

from snakemake.exceptions import WorkflowError

from regbench.errors import InputError
from regbench.study.workflow import Workflow as RegbenchWorkflow

try:
    PLAN = RegbenchWorkflow(config)
    PLAN.protect_foreign_files()
except InputError as error:
    raise WorkflowError(str(error)) from None

JOB = PLAN.command + " {params.plan:q} {output[0]:q} {threads} > {log:q} 2>&1"


wildcard_constraints:
    study="[^/]+",
    job="[^/.]+",


rule all:
    default_target: True
    input:
        PLAN.targets,


include: "workflow/rules/generate.smk"
include: "workflow/rules/estimate.smk"
include: "workflow/rules/select.smk"
include: "workflow/rules/aggregate.smk"
include: "workflow/rules/report.smk"


onsuccess:
    print(PLAN.closing_words())
