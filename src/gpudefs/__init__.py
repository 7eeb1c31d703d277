"""gpudefs."""
