"""Typed parameters: what a study or a caller may write, and the messages when it is wrong."""
