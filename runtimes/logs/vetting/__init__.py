"""Finds what learners should not trust: identifiers, hindsight, and a hold-out unlike the training data."""
