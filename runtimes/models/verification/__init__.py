"""Finds what is wrong with a table or a process, with no data. Each finding has a witness."""
