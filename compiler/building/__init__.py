"""Runs a plan: what must run again, the running itself, and the swap of the old output for the new."""
