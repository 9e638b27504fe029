"""What the commands do, as libraries that return data. `cli/` parses the flags and prints."""
