"""From rows to a log: roles, activity instances, filters, open cases and the hold-out."""
