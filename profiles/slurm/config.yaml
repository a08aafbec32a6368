executor: slurm
jobs: 200
# Each retry doubles a job's memory and run time.
retries: 2
latency-wait: 60
keep-going: true
show-failed-logs: true
scheduler: greedy
# Add your site's settings, for example:
# default-resources:
#   slurm_account: physics
#   slurm_partition: short
