"""The import layer."""
