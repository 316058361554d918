"""The rooms of one actor, for as long as one epoch of its ownership lasts."""
