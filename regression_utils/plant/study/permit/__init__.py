"""A permit's limits: past breaches, and the chance of the next."""
