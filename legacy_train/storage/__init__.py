"""The one owner of a model folder: its layout, its checkpoints, its lock, and every deletion."""
