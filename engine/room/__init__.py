"""A room's life as a pure state machine: `machine.apply` takes a command and the time, and returns effects."""
