rule select:
    """Choose λ by every rule, and score the estimates, for one regularizer and shard."""
    input:
        data=rules.generate.output.data,
        candidates=rules.estimate.output.candidates,
        regularizer=ancient("<study_work>/specs/{regularizer}.json"),
        selectors=ancient("<study_work>/specs/{selectors}.json"),
    output:
        fits="<study_work>/fits/{regularizer}/{selectors}/{shard}.pkl",
    log:
        "<study_work>/logs/select-{shard}.{regularizer}.{selectors}.log",
    benchmark:
        "<study_work>/benchmarks/select-{shard}.{regularizer}.{selectors}.tsv"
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
        "{params.job} select --data={input.data:q} --candidates={input.candidates:q}"
        " --regularizer={input.regularizer:q} --selectors={input.selectors:q}"
        " --fits={output.fits:q} > {log:q} 2>&1"
