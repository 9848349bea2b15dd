"""A module for each subcommand, with a function of its name. Heavy imports wait until it runs."""
