"""What the processes share: settings, subjects and messages, the store, placement and metrics."""
