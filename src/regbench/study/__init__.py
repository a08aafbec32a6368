"""Studies: their model, their plan of jobs, and the stages that those jobs run."""
