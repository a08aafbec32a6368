# These give the finished files their plain names. A stamp is newer than those while they are out of date.


rule publish:
    """Copy a study's files to its folder, figures too, and drop the work that it no longer needs."""
    input:
        stamp=WORK / "{study}/outdated.txt",
        spec=ancient(current(WORK / "{study}/specs/{assembly}.json")),
        dataset=current(rules.aggregate.output.dataset),
        sources=current(rules.aggregate.output.sources),
        footprint=current(rules.aggregate.output.footprint),
        tables=current(rules.table.output.tables),
        figures=current(rules.figures.output.figures),
    output:
        dataset=RESULTS / "{study}/results.nc",
        sources=RESULTS / "{study}/sources.zip",
        rates=report(RESULTS / "{study}/rates.csv", category="{study}"),
        rates_latex=RESULTS / "{study}/rates.tex",
        errors_latex=RESULTS / "{study}/errors.tex",
        summary=report(RESULTS / "{study}/summary.csv", category="{study}"),
        captions=RESULTS / "{study}/figures/captions.json",
    log:
        WORK / "{study}/logs/publish.log",
    localrule: True
    conda:
        "../envs/regbench.yaml"
    params:
        job=RUN.job,
    shell:
        "{params.job} publish --stamp={input.stamp:q} --spec={input.spec:q}"
        " --dataset={input.dataset:q} --sources={input.sources:q}"
        " --footprint={input.footprint:q} --tables={input.tables:q}"
        " --figures={input.figures:q} > {log:q} 2>&1"


rule publish_figure:
    """One figure by its name, for a rule or a command line that asks for it."""
    input:
        drawn=current(rules.figures.output.figures),
        published=rules.publish.output.captions,
    output:
        figure=RESULTS / "{study}/figures/{figure}",
    log:
        WORK / "{study}/logs/publish_figure-{figure}.log",
    wildcard_constraints:
        figure=STUDY_FIGURE,
    localrule: True
    conda:
        "../envs/regbench.yaml"
    params:
        job=RUN.job,
    shell:
        "{params.job} figure --drawn={input.drawn:q} --figure={output.figure:q} > {log:q} 2>&1"


rule publish_page:
    """Copy the page and the leaderboard to the results folder."""
    input:
        stamp=PAGE_WORK / "outdated.txt",
        spec=ancient(PAGE_WORK / f"specs/{RUN.page}.json"),
        overview=PAGE_WORK / f"drawn/{RUN.page}/overview",
        page=PAGE_WORK / f"drawn/{RUN.page}/index.html",
    output:
        page=RESULTS / "index.html",
        tables=report(
            expand(
                RESULTS / "leaderboard/{name}.csv",
                name=["leaderboard", "by_class", "by_study", "by_problem"],
            ),
            category="leaderboard",
        ),
        latex=RESULTS / "leaderboard/leaderboard.tex",
        captions=RESULTS / "leaderboard/captions.json",
    log:
        PAGE_WORK / "logs/publish_page.log",
    localrule: True
    conda:
        "../envs/regbench.yaml"
    params:
        job=RUN.job,
    shell:
        "{params.job} publish_page --spec={input.spec:q} --overview={input.overview:q}"
        " --page={input.page:q} > {log:q} 2>&1"


rule publish_leaderboard_figure:
    """One of the leaderboard's figures by its name."""
    input:
        drawn=rules.publish_page.input.overview,
        published=rules.publish_page.output.captions,
    output:
        figure=RESULTS / "leaderboard/{figure}",
    log:
        PAGE_WORK / "logs/publish_leaderboard_figure-{figure}.log",
    wildcard_constraints:
        figure=BOARD_FIGURE,
    localrule: True
    conda:
        "../envs/regbench.yaml"
    params:
        job=RUN.job,
    shell:
        "{params.job} figure --drawn={input.drawn:q}/leaderboard --figure={output.figure:q} > {log:q} 2>&1"
