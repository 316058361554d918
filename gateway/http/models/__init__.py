"""The pydantic models of the HTTP API. Requests are validated by them, and answers are described by them."""
