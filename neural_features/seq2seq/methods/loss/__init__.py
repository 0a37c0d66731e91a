"""Methods that train on whole translations."""
