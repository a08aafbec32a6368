"""What is solved: the operator, the data, the space of the unknowns and the truth."""
