# Snakemake puts this file above a user's profile, so it holds only what resuming needs.
# Outputs are written atomically, and an interrupted job is simply run again.
rerun-incomplete: true
