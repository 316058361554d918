"""The environment of child processes. Settings and secrets travel in it, never on a command line."""

import os
import re
import shutil
import site
from contextlib import suppress
from pathlib import Path

import psutil

from cluster.settings import Settings

_KEPT_SESSIONS = 2
_KEPT_ACTOR_LOGS = 200
_ACTOR_LOG = re.compile(r".*worker.*[-_](\d{1,7})\.(?:log|out|err)", re.IGNORECASE)

RAY_KEEPS_TO_ITSELF = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "off",
    # Or Ray finds out its address by connecting to a public DNS server. Each node is told its own instead.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_AUTH_MODE": "token",
}

_RAY_TUNING = {
    # Ray only starts and watches actors here, so what it does for tasks, objects and its dashboard is wasted.
    "RAY_enable_metrics_collection": "0",
    "RAY_event_stats": "0",
    "RAY_task_events_report_interval_ms": "0",
    "RAY_memory_monitor_refresh_ms": "0",
    "RAY_start_python_gc_manager_thread": "0",
    "RAY_io_context_event_loop_lag_collection_interval_ms": "-1",
    "RAY_raylet_report_resources_period_milliseconds": "500",
    "RAY_raylet_check_gc_period_milliseconds": "10000",
    "RAY_report_worker_backlog_interval_ms": "10000",
    "RAY_local_fs_monitor_interval_ms": "10000",
    "RAY_kill_idle_workers_interval_ms": "1000",
    "RAY_debug_dump_period_milliseconds": "0",
    # Ray runs workers at niceness 15, where any other work on the machine starves the rooms.
    "RAY_worker_niceness": "0",
    # A frozen actor never answers the request to exit.
    "RAY_kill_worker_timeout_milliseconds": "100",
    # How a node learns that its head has been replaced, or has given it up. Its raylet then ends.
    "RAY_raylet_liveness_self_check_interval_ms": "1000",
    # Its actors must not end with it: they play on until their shards have moved. The launcher leaves none behind.
    "RAY_raylet_death_check_interval_milliseconds": str(2**31 - 1),
    # Rooms play on while the head is away. After Ray's own minute, every node would end.
    "RAY_gcs_rpc_server_reconnect_timeout_s": str(7 * 86400),
    "RAY_ROTATION_MAX_BYTES": str(5 * 2**20),
    "RAY_ROTATION_BACKUP_COUNT": "1",
}


def settings_environment(settings: Settings) -> dict[str, str]:
    environment = {key: value for key, value in os.environ.items() if not key.upper().startswith("PAIZHUO_")}
    for name, value in settings:
        if value is not None:
            environment[f"PAIZHUO_{name.upper()}"] = _as_text(value)
    return environment


def _as_text(value: object) -> str:
    if isinstance(value, Path):
        # Ray's processes work in another folder. Links are kept, since a renewed secret is often a changed link.
        return str(value.absolute())
    return ",".join(value) if isinstance(value, list) else str(value)


def ray_folder(data: Path) -> Path:
    return data / "ray"


def prepare_ray_folder(data: Path) -> None:
    """Ray's head asks cloud metadata addresses where it runs, unless its home holds this file."""
    home = ray_folder(data)
    home.mkdir(exist_ok=True)
    (home / "ray_bootstrap_config.yaml").write_text("{}\n")


def remove_old_ray_logs(data: Path) -> None:
    """Ray makes a folder for every head and several files for every actor, and removes none."""
    for session in sorted(ray_folder(data).glob("session_2*"))[:-_KEPT_SESSIONS]:
        shutil.rmtree(session, ignore_errors=True)
    with suppress(OSError):
        of_actors = {path: _ACTOR_LOG.fullmatch(path.name) for path in ray_folder(data).glob("session_2*/logs/**/*")}
        ended = [path for path, name in of_actors.items() if name and not psutil.pid_exists(int(name[1]))]
        for path in sorted(ended, key=os.path.getmtime)[:-_KEPT_ACTOR_LOGS]:
            path.unlink()


def ray_environment(settings: Settings) -> dict[str, str]:
    environment = {
        **_RAY_TUNING,
        **settings_environment(settings),
        **RAY_KEEPS_TO_ITSELF,
        "RAY_AUTH_TOKEN": settings.ray_token or "",
        "HOME": str(ray_folder(settings.data)),
        # Packages installed with --user are found through the real home.
        "PYTHONUSERBASE": site.getuserbase(),
    }
    for elsewhere in ("RAY_ADDRESS", "RAY_REDIS_ADDRESS", "RAY_AUTH_TOKEN_PATH"):
        environment.pop(elsewhere, None)
    return environment
