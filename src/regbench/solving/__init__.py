"""One problem to one fit: the public `solve`, and the step that studies share with it."""
