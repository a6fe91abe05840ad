"""From samples to the features of each species' view: arrays in, arrays out.

Shapes are written with T frames, B mel bands, V views and D features.
"""
