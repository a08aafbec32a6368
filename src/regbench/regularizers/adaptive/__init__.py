"""The default regularizer, which chooses its prior from the data."""
