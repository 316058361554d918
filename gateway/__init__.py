"""The HTTP API, the sockets, the web client and the dashboard. Never imports Ray."""
