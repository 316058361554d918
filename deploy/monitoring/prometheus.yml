# List every gateway, or the one port of `paizhuo up`. Through a load balancer, add: params: {scope: [cluster]}
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: paizhuo
    authorization:
      # Holds the setting scrape_token.
      credentials_file: scrape-token
    static_configs:
      - targets: ["127.0.0.1:8080"]
