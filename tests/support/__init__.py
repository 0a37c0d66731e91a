"""Data and plugins that several tests use."""
