"""The `waitfloor` command: one module per subcommand."""
