"""Problem families, each with its simulator and its own theory."""
