apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: paizhuo
  annotations:
    # `paizhuo node` starts Ray itself.
    ray.io/overwrite-container-cmd: "true"
spec:
  rayVersion: 2.61.0
  headGroupSpec:
    rayStartParams: {}
    template:
      metadata:
        labels: {app: paizhuo-node, role: head}
      spec: &pod
        automountServiceAccountToken: false
        # Or a Service's name could become a PAIZHUO_ variable.
        enableServiceLinks: false
        # SIGTERM drains the node. This is longer than node_drain_s, and the snapshots after it.
        terminationGracePeriodSeconds: 75
        securityContext:
          runAsNonRoot: true
          fsGroup: 10001
          seccompProfile: {type: RuntimeDefault}
        topologySpreadConstraints:
          - maxSkew: 1
            topologyKey: kubernetes.io/hostname
            whenUnsatisfiable: ScheduleAnyway
            labelSelector:
              matchLabels: {app: paizhuo-node}
        volumes:
          - {name: data, emptyDir: {}}
          - {name: tmp, emptyDir: {}}
        containers:
          - &container
            name: node
            image: paizhuo:0.1.0
            command: [paizhuo]
            args: [node, --head]
            envFrom:
              - configMapRef: {name: paizhuo-settings}
            env:
              - name: PAIZHUO_NODE_ADDRESS
                valueFrom:
                  fieldRef: {fieldPath: status.podIP}
              - name: PAIZHUO_DATABASE
                valueFrom:
                  secretKeyRef: {name: paizhuo, key: database}
              - name: PAIZHUO_NATS_PASSWORD
                valueFrom:
                  secretKeyRef: {name: paizhuo, key: nats-password}
              - name: PAIZHUO_RAY_TOKEN
                valueFrom:
                  secretKeyRef: {name: paizhuo, key: ray-token}
              # For the `ray health-check` that KubeRay runs before each worker.
              - {name: RAY_AUTH_MODE, value: token}
              - {name: RAY_AUTH_TOKEN, value: $(PAIZHUO_RAY_TOKEN)}
            ports:
              - {name: gcs-server, containerPort: 6379}
            # KubeRay's own probes ask Ray's dashboard, which does not run here.
            # run.json has the node's id once it has joined, and the launcher touches it every second.
            readinessProbe:
              exec:
                command: [grep, -q, '"id": "', /data/run.json]
              periodSeconds: 2
            livenessProbe:
              exec:
                command: [sh, -c, "find /data/run.json -mmin -1 | grep -q ."]
              initialDelaySeconds: 60
            resources:
              requests: {cpu: "2", memory: 3Gi}
              limits: {cpu: "2", memory: 3Gi}
            securityContext:
              allowPrivilegeEscalation: false
              readOnlyRootFilesystem: true
              capabilities: {drop: [ALL]}
            volumeMounts:
              - {name: data, mountPath: /data}
              - {name: tmp, mountPath: /tmp}
  workerGroupSpecs:
    - groupName: workers
      replicas: 2
      minReplicas: 0
      maxReplicas: 100
      rayStartParams: {}
      template:
        metadata:
          labels: {app: paizhuo-node, role: worker}
        spec:
          <<: *pod
          containers:
            - <<: *container
              args: [node]
              ports: []
---
# A RayCluster cannot tell a budget how many pods it should have, so these count the pods that must stay.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: paizhuo-workers
spec:
  # Keep this one below `replicas`.
  minAvailable: 1
  selector:
    matchLabels: {app: paizhuo-node, role: worker}
---
# Play goes on without the head, so it may be evicted. Set this to 1 if there are no workers.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: paizhuo-head
spec:
  minAvailable: 0
  selector:
    matchLabels: {app: paizhuo-node, role: head}
