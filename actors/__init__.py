"""The Ray actors: rooms and the three supervisors."""
