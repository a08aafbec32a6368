rule simulate:
    """A costly simulation that many cases observe."""
    input:
        PLAN.inputs("simulate"),
    output:
        PLAN.output("simulate"),
    log:
        PLAN.log("simulate"),
    threads: 1
    resources:
        mem_mb=PLAN.memory("simulate"),
        runtime=PLAN.runtime("simulate"),
    params:
        plan=PLAN.plan_file(),
    shell:
        JOB


rule generate:
    """One shard's problems."""
    input:
        PLAN.inputs("generate"),
    output:
        PLAN.output("generate"),
    log:
        PLAN.log("generate"),
    threads: 1
    resources:
        mem_mb=PLAN.memory("generate"),
        runtime=PLAN.runtime("generate"),
    params:
        plan=PLAN.plan_file(),
    shell:
        JOB
