"""The theorems as formulas, with no data in them."""
