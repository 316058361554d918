"""The failure of a command that its user can mend."""


class CommandError(Exception):
    """One line that names the cause. `paizhuo` prints it without a traceback and exits with 1."""
