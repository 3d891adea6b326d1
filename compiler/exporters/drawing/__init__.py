"""From a net to a flow graph with coordinates."""
