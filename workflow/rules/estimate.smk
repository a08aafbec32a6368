rule estimate:
    """One regularizer's candidates for a shard: its factorisations, or its solutions."""
    input:
        data=rules.generate.output.data,
        regularizer=ancient(WORK / "{study}/specs/{regularizer}.json"),
    output:
        candidates=temp(WORK / "{study}/candidates/{regularizer}/{shard}.pkl"),
        guides=WORK / "{study}/guides/{regularizer}/{shard}.pkl",
    log:
        WORK / "{study}/logs/estimate-{shard}.{regularizer}.log",
    benchmark:
        WORK / "{study}/benchmarks/estimate-{shard}.{regularizer}.tsv"
    group:
        "shard"
    conda:
        "../envs/regbench.yaml"
    resources:
        mem_mb=RUN.resource("memory_mb", "shard"),
        runtime=RUN.resource("minutes", "shard"),
        shard_jobs=1,
    params:
        job=RUN.job,
    shell:
        "{params.job} estimate --data={input.data:q} --regularizer={input.regularizer:q}"
        " --candidates={output.candidates:q} --guides={output.guides:q} > {log:q} 2>&1"
