rule aggregate:
    """A study's shards as one dataset, with what runs it again."""
    input:
        unpack(parts_of),
        spec=ancient("<study_work>/specs/{assembly}.json"),
    output:
        dataset="<study_work>/assembled/{assembly}/results.nc",
        sources="<study_work>/assembled/{assembly}/sources.zip",
        footprint="<study_work>/assembled/{assembly}/footprint.json",
    log:
        "<study_work>/logs/aggregate-{assembly}.log",
    benchmark:
        "<study_work>/benchmarks/aggregate-{assembly}.tsv"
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
        "{params.job} aggregate --spec={input.spec:q} --dataset={output.dataset:q}"
        " --sources={output.sources:q} --footprint={output.footprint:q} > {log:q} 2>&1"
