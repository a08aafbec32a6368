# These give the finished files their plain names. A stamp is newer than those while they are out of date.


rule publish:
    """Copy a study's files to its folder, figures too, and drop the work that it no longer needs."""
    input:
        stamp="<study_work>/outdated.txt",
        spec=ancient(current("<study_work>/specs/{assembly}.json")),
        dataset=current(rules.aggregate.output.dataset),
        sources=current(rules.aggregate.output.sources),
        footprint=current(rules.aggregate.output.footprint),
        tables=current(rules.table.output.tables),
        figures=current(rules.figures.output.figures),
    output:
        dataset="<study_results>/results.nc",
        sources="<study_results>/sources.zip",
        rates=report("<study_results>/rates.csv", category="{study}"),
        rates_latex="<study_results>/rates.tex",
        summary=report("<study_results>/summary.csv", category="{study}"),
        captions="<study_results>/figures/captions.json",
    log:
        "<study_work>/logs/publish.log",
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
        figure="<study_results>/figures/{figure}",
    log:
        "<study_work>/logs/publish_figure-{figure}.log",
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
        stamp="<page_work>/outdated.txt",
        spec=ancient(f"<page_work>/specs/{RUN.page}.json"),
        page=f"<page_work>/drawn/{RUN.page}",
    output:
        page=RESULTS / "index.html",
        tables=report(
            expand(
                "<leaderboard>/{name}.csv",
                name=["leaderboard", "by_study", "by_problem"],
            ),
            category="leaderboard",
        ),
        latex="<leaderboard>/leaderboard.tex",
        captions="<leaderboard>/captions.json",
    log:
        "<page_work>/logs/publish_page.log",
    localrule: True
    conda:
        "../envs/regbench.yaml"
    params:
        job=RUN.job,
    shell:
        "{params.job} publish_page --spec={input.spec:q} --page={input.page:q} > {log:q} 2>&1"


rule publish_leaderboard_figure:
    """One of the leaderboard's figures by its name."""
    input:
        drawn=rules.publish_page.input.page,
        published=rules.publish_page.output.captions,
    output:
        figure="<leaderboard>/{figure}",
    log:
        "<page_work>/logs/publish_leaderboard_figure-{figure}.log",
    wildcard_constraints:
        figure=BOARD_FIGURE,
    localrule: True
    conda:
        "../envs/regbench.yaml"
    params:
        job=RUN.job,
    shell:
        "{params.job} figure --drawn={input.drawn:q}/leaderboard --figure={output.figure:q} > {log:q} 2>&1"
