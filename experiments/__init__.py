"""Measurements of birdhmm and its peers. Run each as `python -m experiments.NAME`."""
