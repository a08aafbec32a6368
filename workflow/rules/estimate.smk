rule estimate:
    """One regularizer's factorisations for a shard."""
    input:
        PLAN.inputs("estimate"),
    output:
        PLAN.output("estimate"),
    log:
        PLAN.log("estimate"),
    threads: 1
    resources:
        mem_mb=PLAN.memory("estimate"),
        runtime=PLAN.runtime("estimate"),
    params:
        plan=PLAN.plan_file(),
    shell:
        JOB


rule describe:
    """A shard's spectra, error floors and baseline errors."""
    input:
        PLAN.inputs("describe"),
    output:
        PLAN.output("describe"),
    log:
        PLAN.log("describe"),
    threads: 1
    resources:
        mem_mb=PLAN.memory("describe"),
        runtime=PLAN.runtime("describe"),
    params:
        plan=PLAN.plan_file(),
    shell:
        JOB
