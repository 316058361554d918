# Any setting can go here, as PAIZHUO_NAME. Nodes and gateways both read them all.
apiVersion: v1
kind: ConfigMap
metadata:
  name: paizhuo-settings
data:
  PAIZHUO_NATS_URLS: nats://nats-0.nats:4222,nats://nats-1.nats:4222,nats://nats-2.nats:4222
  PAIZHUO_RAY_HEAD: paizhuo-head-svc
  # The network that the ingress controller's pods are in.
  PAIZHUO_TRUSTED_PROXIES: 10.0.0.0/8
