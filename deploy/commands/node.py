"""`paizhuo node`: room actors on one machine of a larger cluster."""

from typing import Annotated

import typer

from cluster.settings import load_settings
from deploy.commands.support.options import (
    ActorsPerNodeOption,
    ConfigOption,
    DatabaseOption,
    DataOption,
    NatsOption,
    RoomsPerActorOption,
)
from deploy.launch.one_node import run_node


def node(
    head: Annotated[bool, typer.Option("--head", help="Be the one head, which also runs the supervisors.")] = False,
    join: Annotated[str | None, typer.Option(metavar="HOST[:PORT]", help="The head to join.")] = None,
    address: Annotated[str | None, typer.Option(metavar="HOST", help="This machine, as other nodes reach it.")] = None,
    ray_port: Annotated[int | None, typer.Option(help="The head's port.", show_default="6379")] = None,
    nats: NatsOption = None,
    database: DatabaseOption = None,
    data: DataOption = None,
    actors_per_node: ActorsPerNodeOption = None,
    rooms_per_actor: RoomsPerActorOption = None,
    config: ConfigOption = None,
) -> None:
    """Run room actors as one machine of a larger cluster. SIGTERM moves its rooms elsewhere first."""
    settings = load_settings(
        config,
        ray_head=join,
        node_address=address,
        ray_port=ray_port,
        nats_urls=nats,
        database=database,
        data=data,
        actors_per_node=actors_per_node,
        rooms_per_actor=rooms_per_actor,
    )
    run_node(settings, is_head=head)
