"""Tables and processes as a spec writes them, and their lowering to the models that all others share."""
