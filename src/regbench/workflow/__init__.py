"""What the Snakefile needs: specs for its jobs, the jobs themselves, and a way to launch it."""
