# Outputs are written atomically, so an interrupted job is simply run again.
rerun-incomplete: true
keep-going: true
show-failed-logs: true
# Jobs are many and small; an integer program would take longer than they do.
scheduler: greedy
max-jobs-per-timespan: 1000/1s
