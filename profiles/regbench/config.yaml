# The defaults of `regbench run`. A profile that it is given goes above them.
rerun-incomplete: true
keep-going: true
show-failed-logs: true
# Jobs are many and small; an integer program would take longer than they do.
scheduler: greedy
