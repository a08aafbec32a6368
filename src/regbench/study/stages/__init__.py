"""What each rule computes, as functions of values; the workflow reads and writes the files."""
