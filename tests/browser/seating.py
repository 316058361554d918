"""Browsers in the seats of a table that Python clients have set up."""


async def take_over(visit, client, **device):
    """The client's player goes on in a browser."""
    await client.close()
    player = await visit(go=False, **device)
    player.api = client
    await player.open()
    return player


def mover_first(clients):
    return sorted(clients, key=lambda client: not client.state["legal"])


async def agree(*clients):
    for client in clients:
        state = await client.until(lambda state: state["vote"])
        await client.send({"t": "vote", "vote": state["vote"]["id"], "agree": True})
