"""Exercising a real cluster: faults, load, and the checks of what players saw."""
