"""`paizhuo gateway`: one gateway of a cluster of several machines."""

import uvloop

from cluster.runtime.logs import start_logging
from cluster.settings import load_settings
from deploy.commands.support.options import ConfigOption, DatabaseOption, HostOption, NatsOption, PortOption
from deploy.launch.ports import reserve_port
from deploy.launch.preflight import check_joinable, check_nats_login, migrate_store


def gateway(
    host: HostOption = None,
    port: PortOption = None,
    nats: NatsOption = None,
    database: DatabaseOption = None,
    config: ConfigOption = None,
) -> None:
    """Serve players and operators as one machine of a larger cluster. SIGTERM sends its players elsewhere first."""
    from gateway.server import serve

    settings = load_settings(config, host=host, port=port, nats_urls=nats, database=database)
    check_joinable(settings, "gateway")
    with reserve_port(settings.host, settings.port):
        start_logging("gateway")
        migrate_store(settings)
        uvloop.run(check_nats_login(settings))
        uvloop.run(serve(settings))
