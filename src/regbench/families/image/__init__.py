"""Pictures, blurred or projected."""
