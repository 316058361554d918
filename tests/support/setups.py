"""A room's setup, checked as the HTTP route checks it."""

from gateway.http.models.rooms import NewRoom


def read_setup(given):
    return NewRoom.parse(given).setup()
