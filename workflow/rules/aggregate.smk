rule aggregate:
    """A study's shards as one dataset, with what runs it again."""
    input:
        unpack(parts_of),
        spec=ancient(WORK / "{study}/specs/{assembly}.json"),
    output:
        dataset=WORK / "{study}/assembled/{assembly}/results.nc",
        sources=WORK / "{study}/assembled/{assembly}/sources.zip",
        footprint=WORK / "{study}/assembled/{assembly}/footprint.json",
    log:
        WORK / "{study}/logs/aggregate-{assembly}.log",
    benchmark:
        WORK / "{study}/benchmarks/aggregate-{assembly}.tsv"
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
