# Ray runs any code that it is sent, and the bus carries every hand, so only our own pods reach them.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: paizhuo-nodes
spec:
  podSelector:
    matchLabels: {app: paizhuo-node}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: paizhuo-node}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nats
spec:
  podSelector:
    matchLabels: {app: nats}
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - {key: app, operator: In, values: [nats, paizhuo-node, paizhuo-gateway]}
