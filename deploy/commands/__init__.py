"""The subcommands of `paizhuo`."""
