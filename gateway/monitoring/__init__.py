"""What a gateway knows of the cluster's health, for the dashboard and Prometheus."""
