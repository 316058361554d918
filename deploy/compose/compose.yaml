# Every role in a container of its own, behind a TLS proxy. docs/deploying.md shows how to make the .env file.
name: paizhuo

x-settings: &settings
  PAIZHUO_DATABASE: postgresql://paizhuo:${POSTGRES_PASSWORD:?set it in .env}@postgres/paizhuo
  PAIZHUO_NATS_URLS: nats://nats:4222
  PAIZHUO_NATS_PASSWORD: ${NATS_PASSWORD:?set it in .env}

x-paizhuo: &paizhuo
  image: paizhuo:${PAIZHUO_VERSION:-0.1.0}
  pull_policy: never
  restart: unless-stopped
  networks: [cluster]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    postgres: {condition: service_healthy}
    nats: {condition: service_started}

x-node: &node
  <<: *paizhuo
  shm_size: 256m
  # Longer than node_drain_s, and the snapshots after it.
  stop_grace_period: 75s
  healthcheck:
    test: [CMD, grep, -q, '"id": "', /data/run.json]
    interval: 5s
    start_period: 60s

x-gateway: &gateway
  <<: *paizhuo
  command: [gateway, --host, 0.0.0.0]
  environment:
    <<: *settings
    PAIZHUO_ADMIN_TOKEN: ${ADMIN_TOKEN:?set it in .env}
    # Gateways publish no port, so only the proxy reaches them, from one of Docker's private networks.
    PAIZHUO_TRUSTED_PROXIES: 172.16.0.0/12,192.168.0.0/16
  stop_grace_period: 45s
  healthcheck:
    test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8080/healthz', timeout=3)"]
    interval: 5s
    start_period: 30s

services:
  postgres:
    image: postgres:15-bookworm
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: paizhuo
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    networks: [cluster]
    restart: unless-stopped
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, paizhuo]
      interval: 2s
      retries: 30

  nats:
    image: nats:2.11-alpine
    command: [nats-server, --config, /etc/nats/paizhuo.conf]
    environment:
      # nats-server parses the value, and without quotes takes one that starts with a digit for a number.
      QUOTED_PASSWORD: '"${NATS_PASSWORD:?set it in .env}"'
    volumes: ["./nats.conf:/etc/nats/paizhuo.conf:ro"]
    networks: [cluster]
    restart: unless-stopped

  head:
    <<: *node
    build: {context: ../.., dockerfile: deploy/Dockerfile}
    command: [node, --head]
    environment:
      <<: *settings
      PAIZHUO_RAY_TOKEN: ${RAY_TOKEN:?set it in .env}
      PAIZHUO_NODE_ADDRESS: head

  worker:
    <<: *node
    command: [node]
    environment:
      <<: *settings
      PAIZHUO_RAY_TOKEN: ${RAY_TOKEN:?set it in .env}
      PAIZHUO_RAY_HEAD: head
    deploy: {replicas: 2}

  gateway-1: *gateway
  gateway-2: *gateway

  proxy:
    image: caddy:2-alpine
    environment:
      DOMAIN: ${DOMAIN:-localhost}
    ports: ["80:80", "443:443"]
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]
    networks: [cluster, public]
    restart: unless-stopped
    depends_on: [gateway-1, gateway-2]

networks:
  cluster: {internal: true}
  public: {}

volumes:
  postgres: {}
  certificates: {}
