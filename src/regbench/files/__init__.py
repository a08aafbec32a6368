"""Reading users' files, and reading and writing results."""
