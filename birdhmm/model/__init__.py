"""Trained models: their settings, training, use and file."""
