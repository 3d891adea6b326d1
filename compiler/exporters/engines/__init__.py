"""The engine targets: one neutral deployment, and a small profile for each engine."""
