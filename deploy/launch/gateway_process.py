"""One of the gateways that `paizhuo up` starts."""

import uvloop

from cluster.runtime.logs import start_logging
from cluster.settings import SettingsError, load_settings
from deploy.launch.child_process import announce
from gateway.server import serve


def main() -> None:
    settings = load_settings()
    start_logging("gateway", settings.data)
    try:
        uvloop.run(serve(settings, on_ready=announce))
    except SettingsError as error:
        raise SystemExit(str(error)) from None


if __name__ == "__main__":
    main()
