"""The HTTP API and the pages. routing.py shows how to add a route."""
