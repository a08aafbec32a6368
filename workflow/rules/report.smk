rule table:
    """A study's rate and summary tables."""
    input:
        spec=ancient(WORK / "{study}/specs/{drawing}.json"),
        dataset=rules.aggregate.output.dataset,
    output:
        tables=directory(WORK / "{study}/drawn/{assembly}/{drawing}/tables"),
    log:
        WORK / "{study}/logs/table-{assembly}.{drawing}.log",
    benchmark:
        WORK / "{study}/benchmarks/table-{assembly}.{drawing}.tsv"
    group:
        "study"
    conda:
        "../envs/regbench.yaml"
    resources:
        mem_mb=RUN.resource("memory_mb", "assembly"),
        runtime=RUN.resource("minutes", "assembly"),
    params:
        job=RUN.job,
    shell:
        "{params.job} table --spec={input.spec:q} --dataset={input.dataset:q}"
        " --tables={output.tables:q} > {log:q} 2>&1"


rule figures:
    """A study's figures. Which there are depends on its results."""
    input:
        spec=ancient(WORK / "{study}/specs/{drawing}.json"),
        dataset=rules.aggregate.output.dataset,
    output:
        figures=report(
            directory(WORK / "{study}/drawn/{assembly}/{drawing}/figures"),
            patterns=["{name}.png"],
            category="{study}",
        ),
    log:
        WORK / "{study}/logs/figures-{assembly}.{drawing}.log",
    benchmark:
        WORK / "{study}/benchmarks/figures-{assembly}.{drawing}.tsv"
    group:
        "study"
    conda:
        "../envs/regbench.yaml"
    resources:
        mem_mb=RUN.resource("memory_mb", "assembly"),
        runtime=RUN.resource("minutes", "assembly"),
    params:
        job=RUN.job,
    shell:
        "{params.job} figures --spec={input.spec:q} --dataset={input.dataset:q}"
        " --figures={output.figures:q} > {log:q} 2>&1"


rule overview:
    """The leaderboard, and what the page says of each study. It runs beside the figures."""
    input:
        spec=ancient(PAGE_WORK / "specs/{page}.json"),
        studies=tables_of,
    output:
        overview=directory(PAGE_WORK / "drawn/{page}/overview"),
    log:
        PAGE_WORK / "logs/overview-{page}.log",
    benchmark:
        PAGE_WORK / "benchmarks/overview-{page}.tsv"
    conda:
        "../envs/regbench.yaml"
    resources:
        mem_mb=RUN.resource("memory_mb", "page"),
        runtime=RUN.resource("minutes", "page"),
    params:
        job=RUN.job,
    shell:
        "{params.job} overview --spec={input.spec:q} --overview={output.overview:q}"
        " > {log:q} 2>&1"


rule page:
    """index.html, with the studies' published figures."""
    input:
        spec=ancient(PAGE_WORK / "specs/{page}.json"),
        overview=rules.overview.output.overview,
        studies=published_files_of,
    output:
        page=PAGE_WORK / "drawn/{page}/index.html",
    log:
        PAGE_WORK / "logs/page-{page}.log",
    localrule: True
    conda:
        "../envs/regbench.yaml"
    params:
        job=RUN.job,
    shell:
        "{params.job} page --spec={input.spec:q} --overview={input.overview:q}"
        " --page={output.page:q} > {log:q} 2>&1"
