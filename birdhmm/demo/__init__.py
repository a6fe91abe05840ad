"""A tour of birdhmm on invented birds, which needs no data and no network."""
