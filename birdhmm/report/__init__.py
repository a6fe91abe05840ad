"""Plots, and pages that work offline."""
