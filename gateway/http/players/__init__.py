"""The players' HTTP API, one module for each kind of thing."""
