rule select:
    """Every selector's choice of λ for one regularizer and shard."""
    input:
        PLAN.inputs("select"),
    output:
        PLAN.output("select"),
    log:
        PLAN.log("select"),
    threads: 1
    resources:
        mem_mb=PLAN.memory("select"),
        runtime=PLAN.runtime("select"),
    params:
        plan=PLAN.plan_file(),
    shell:
        JOB
