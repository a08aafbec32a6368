rule table:
    """A study's rate and summary tables."""
    input:
        PLAN.inputs("table"),
    output:
        directory(PLAN.output("table")),
    log:
        PLAN.log("table"),
    threads: 1
    resources:
        mem_mb=PLAN.memory("table"),
        runtime=PLAN.runtime("table"),
    params:
        plan=PLAN.plan_file(),
    shell:
        JOB


rule figures:
    """A study's figures."""
    input:
        PLAN.inputs("figures"),
    output:
        directory(PLAN.output("figures")),
    log:
        PLAN.log("figures"),
    threads: 1
    resources:
        mem_mb=PLAN.memory("figures"),
        runtime=PLAN.runtime("figures"),
    params:
        plan=PLAN.plan_file(),
    shell:
        JOB


# One rule a study, because its receipt's name holds a hash and its other outputs' names do not.
for study in PLAN.studies.values():

    rule:
        name:
            f"publish_{study.name}"
        input:
            study.products,
        output:
            study.receipt,
            [
                report(path, category=study.name) if path.endswith(".csv") else path
                for path in study.published
            ],
            report(
                directory(study.figures), patterns=["{name}.png"], category=study.name
            ),
        log:
            PLAN.log("publish", study.name, "results"),
        localrule: True
        threads: 1
        resources:
            mem_mb=500,
            runtime=10,
        params:
            plan=PLAN.plan_file(study),
        shell:
            JOB


rule page:
    """The leaderboard and index.html."""
    input:
        PLAN.report.job.inputs,
    output:
        PLAN.report.receipt,
        PLAN.report.page,
        report(
            directory(PLAN.report.leaderboard),
            patterns=["{name}.png", "{name}.csv"],
            category="leaderboard",
        ),
    log:
        PLAN.log("page", ".report", "index"),
    threads: 1
    resources:
        mem_mb=lambda wildcards, attempt: PLAN.report.job.memory_mb * attempt,
        runtime=lambda wildcards, attempt: PLAN.report.job.minutes * attempt,
    params:
        plan=PLAN.plan_file(PLAN.report),
    shell:
        JOB
