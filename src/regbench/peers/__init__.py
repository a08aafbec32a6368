"""Other people's methods at their best, as outside solvers: `regbench.peers.NAME:FUNCTION`.

One that has no bounds of its own is clipped to them, which never adds to its Euclidean error.
"""
