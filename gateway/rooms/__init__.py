"""What a gateway asks of the cluster when a player wants a room or a seat."""
