"""Trains the stance judge, which is the default judge of agreement."""
