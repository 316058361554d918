# Three servers that keep nothing, so they need no volumes.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: nats
spec:
  serviceName: nats
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: nats}
  template:
    metadata:
      labels: {app: nats}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: nats}
      containers:
        - name: nats
          image: nats:2.11-alpine
          command: [nats-server, --config, /etc/nats/nats.conf]
          env:
            - name: PASSWORD
              valueFrom:
                secretKeyRef: {name: paizhuo, key: nats-password}
            # nats-server parses these values, so they carry their own quotes.
            - name: QUOTED_PASSWORD
              value: '"$(PASSWORD)"'
            - name: ROUTES
              value: >-
                ["nats://route:$(PASSWORD)@nats-0.nats:6222",
                "nats://route:$(PASSWORD)@nats-1.nats:6222",
                "nats://route:$(PASSWORD)@nats-2.nats:6222"]
          ports:
            - {name: clients, containerPort: 4222}
            - {name: routes, containerPort: 6222}
            - {name: monitor, containerPort: 8222}
          readinessProbe:
            httpGet: {path: /healthz, port: monitor}
          livenessProbe:
            httpGet: {path: /healthz, port: monitor}
          resources:
            requests: {cpu: 250m, memory: 128Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/nats}
      volumes:
        - name: config
          configMap: {name: nats}
---
apiVersion: v1
kind: Service
metadata:
  name: nats
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: nats}
  ports:
    - {name: clients, port: 4222}
    - {name: routes, port: 6222}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: nats
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: nats}
