"""Studies: their model, their draws, the stages that compute them, and their archives."""
