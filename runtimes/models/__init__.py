"""Plain data and its verification. Nothing here imports a numeric library, so `check` stays quick."""
