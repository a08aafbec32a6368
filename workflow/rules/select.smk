rule select:
    """Choose λ by every rule, and score the estimates, for one regularizer and shard."""
    input:
        data=rules.generate.output.data,
        candidates=rules.estimate.output.candidates,
        guides=guides_of,
        regularizer=ancient(WORK / "{study}/specs/{regularizer}.json"),
        selectors=ancient(WORK / "{study}/specs/{selectors}.json"),
    output:
        fits=WORK / "{study}/fits/{regularizer}/{selectors}/{shard}.pkl",
    log:
        WORK / "{study}/logs/select-{shard}.{regularizer}.{selectors}.log",
    benchmark:
        WORK / "{study}/benchmarks/select-{shard}.{regularizer}.{selectors}.tsv"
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
        guides=lambda _, input: [f"--guides={path}" for path in input.guides],
    shell:
        "{params.job} select --data={input.data:q} --candidates={input.candidates:q}"
        " --regularizer={input.regularizer:q} --selectors={input.selectors:q}"
        " {params.guides:q} --fits={output.fits:q} > {log:q} 2>&1"
