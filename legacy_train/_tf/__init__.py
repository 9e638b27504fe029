"""All use of TensorFlow's private modules and attributes, a file for each subject, so that a change breaks one."""
