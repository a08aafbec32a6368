rule aggregate:
    """A study's shards as one dataset."""
    input:
        PLAN.inputs("aggregate"),
    output:
        PLAN.output("aggregate"),
    log:
        PLAN.log("aggregate"),
    threads: 1
    resources:
        mem_mb=PLAN.memory("aggregate"),
        runtime=PLAN.runtime("aggregate"),
    params:
        plan=PLAN.plan_file(),
    shell:
        JOB
