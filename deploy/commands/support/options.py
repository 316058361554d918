"""Options that several commands share. They default to None, and go to `load_settings(config, data=data, ...)`."""

from pathlib import Path
from typing import Annotated

import typer

ConfigOption = Annotated[Path | None, typer.Option("--config", metavar="FILE", help="A TOML file of settings.")]
DataOption = Annotated[
    Path | None,
    typer.Option("--data", metavar="DIR", help="The folder for the store, secrets and logs.", show_default="data"),
]
DatabaseOption = Annotated[str | None, typer.Option("--database", metavar="URL", help="A PostgreSQL URL.")]
HostOption = Annotated[str | None, typer.Option("--host", help="The address to listen on.", show_default="127.0.0.1")]
PortOption = Annotated[int | None, typer.Option("--port", help="The port to listen on.", show_default="8080")]
ActorsPerNodeOption = Annotated[
    int | None, typer.Option("--actors-per-node", metavar="N", help="Room actors a node.", show_default="2 a core")
]
RoomsPerActorOption = Annotated[
    int | None,
    typer.Option("--rooms-per-actor", metavar="N", help="1 gives every room its own actor.", show_default="2000"),
]
NatsOption = Annotated[str | None, typer.Option("--nats", metavar="URL,...", help="The NATS servers.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
