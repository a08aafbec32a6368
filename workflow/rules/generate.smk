rule simulate:
    """A costly simulation that many cases observe."""
    input:
        spec=ancient("<study_work>/specs/{simulation}.json"),
    output:
        simulation="<study_work>/simulations/{simulation}.pkl",
    log:
        "<study_work>/logs/simulate-{simulation}.log",
    benchmark:
        "<study_work>/benchmarks/simulate-{simulation}.tsv"
    conda:
        "../envs/regbench.yaml"
    resources:
        mem_mb=RUN.resource("memory_mb", "simulation"),
        runtime=RUN.resource("minutes", "simulation"),
    params:
        job=RUN.job,
    shell:
        "{params.job} simulate --spec={input.spec:q} --simulation={output.simulation:q}"
        " > {log:q} 2>&1"


rule generate:
    """One shard's problems."""
    input:
        shard=ancient("<study_work>/specs/{shard}.json"),
        simulations=simulations_of,
    output:
        data="<study_work>/data/{shard}.pkl",
    log:
        "<study_work>/logs/generate-{shard}.log",
    benchmark:
        "<study_work>/benchmarks/generate-{shard}.tsv"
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
        "{params.job} generate --shard={input.shard:q} --data={output.data:q} > {log:q} 2>&1"


rule describe:
    """A shard's spectra and error floors, and the leaderboard's baseline."""
    input:
        shard=ancient("<study_work>/specs/{shard}.json"),
        data=rules.generate.output.data,
    output:
        description="<study_work>/descriptions/{detail}/{shard}.pkl",
    log:
        "<study_work>/logs/describe-{shard}.{detail}.log",
    benchmark:
        "<study_work>/benchmarks/describe-{shard}.{detail}.tsv"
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
        "{params.job} describe --shard={input.shard:q} --data={input.data:q}"
        " --description={output.description:q} > {log:q} 2>&1"
