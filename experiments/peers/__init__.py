"""Other ways to name a sound, for comparison. They share no code with birdhmm."""
