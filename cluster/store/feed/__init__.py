"""What a back office follows: the events in their order, and the webhooks that deliver them."""
