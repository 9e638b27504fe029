"""The `legacy-train` command, one file a subcommand. Nothing here is public API."""
