"""Recognize birds by sound, with a band-pass prefilter and a GMM-HMM per species."""
