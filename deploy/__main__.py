"""`python -m deploy` is the `paizhuo` command."""

from deploy.cli import main

main()
