"""A run's site as a picture."""
