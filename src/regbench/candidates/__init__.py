"""Candidate solutions along one parameter, what each kind can give, and the search over them."""
