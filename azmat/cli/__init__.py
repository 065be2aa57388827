"""The azmat command: one module per subcommand."""
