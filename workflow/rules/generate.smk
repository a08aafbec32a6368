rule simulate:
    """A costly simulation that many cases observe."""
    input:
        spec=ancient(WORK / "{study}/specs/{simulation}.json"),
    output:
        simulation=WORK / "{study}/simulations/{simulation}.pkl",
    log:
        WORK / "{study}/logs/simulate-{simulation}.log",
    benchmark:
        WORK / "{study}/benchmarks/simulate-{simulation}.tsv"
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
        shard=ancient(WORK / "{study}/specs/{shard}.json"),
        simulations=simulations_of,
    output:
        data=WORK / "{study}/data/{shard}.pkl",
    log:
        WORK / "{study}/logs/generate-{shard}.log",
    benchmark:
        WORK / "{study}/benchmarks/generate-{shard}.tsv"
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
        shard=ancient(WORK / "{study}/specs/{shard}.json"),
        data=rules.generate.output.data,
    output:
        description=WORK / "{study}/descriptions/{detail}/{shard}.pkl",
    log:
        WORK / "{study}/logs/describe-{shard}.{detail}.log",
    benchmark:
        WORK / "{study}/benchmarks/describe-{shard}.{detail}.tsv"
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
