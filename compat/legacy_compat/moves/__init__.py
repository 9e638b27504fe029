"""Old name -> where it comes from. Data only: docs/import-layer.md gives the format."""
