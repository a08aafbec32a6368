"""The numerical core. It knows nothing of files, Snakemake or plots."""
