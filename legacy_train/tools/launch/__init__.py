"""Starts a job's tasks here, under Slurm or on Kubeflow. Imports no TensorFlow, and is not public API."""
