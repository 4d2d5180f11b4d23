"""Whole jobs, each one call for Python and for the command line."""
