"""The `paizhuo` command. `deploy/commands/NAME.py` holds a function or a Typer group called NAME."""

import importlib
import os
import pkgutil
import sys

import typer

from deploy import commands
from deploy.errors import CommandError


def main() -> None:
    _warn_of_unknown_variables()
    try:
        _build_app(sys.argv[1:2])(prog_name="paizhuo")
    except Exception as error:
        line = _explain(error)
        if line is None:
            raise
        sys.exit(f"paizhuo: {line}")


def _warn_of_unknown_variables() -> None:
    # The settings take a while to import, and `judge` and `verify` have no other need of them.
    if any(name.upper().startswith("PAIZHUO_") for name in os.environ):
        from cluster.settings import unknown_variables

        for warning in unknown_variables():
            print(f"paizhuo: WARNING: {warning}", file=sys.stderr)


def _build_app(first_argument: list[str]) -> typer.Typer:
    """Imports only the command that was asked for, so that none pays for another's dependencies."""
    # Typer's own tracebacks can show local variables, which hold tokens.
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback(help="Paizhuo (牌桌), a table server for five regional Chinese games.")(lambda: None)
    modules = {module.name.replace("_", "-"): module.name for module in pkgutil.iter_modules(commands.__path__)}
    for name in [name for name in first_argument if name in modules] or modules:
        command = getattr(importlib.import_module(f"{commands.__name__}.{modules[name]}"), modules[name], None)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        elif command is not None:
            app.command(name)(command)
    return app


def _explain(error: Exception) -> str | None:
    from cluster.settings import SettingsError

    if isinstance(error, CommandError | SettingsError):
        return str(error)

    from cluster.store.db.database import StoreUnavailable
    from cluster.store.db.migrate import WrongSchema

    if isinstance(error, StoreUnavailable):
        return f"Cannot use the store: {error}"
    return str(error) if isinstance(error, WrongSchema) else None
