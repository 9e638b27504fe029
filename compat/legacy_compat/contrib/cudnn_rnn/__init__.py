"""cuDNN's recurrent networks from ordinary operations, so that they run on any device."""
