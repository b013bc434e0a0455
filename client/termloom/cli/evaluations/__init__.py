"""The subcommands of `termloom evaluate`, a module each."""
