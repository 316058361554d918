"""The models of the operators' routes."""
