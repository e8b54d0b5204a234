"""Choosing an algorithm for an instance: costs, panels, the vote and the model file."""
