"""The Python API, whose public names `birdhmm` exports. The commands are thin calls to it."""
