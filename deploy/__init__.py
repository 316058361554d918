"""The `paizhuo` command and all that starts or exercises a cluster."""
