# Needs the KubeRay operator, a PostgreSQL and the Secrets that docs/deploying.md shows how to make.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: paizhuo
resources: [settings.yaml, nats.yaml, nodes.yaml, gateways.yaml, network.yaml]
configMapGenerator:
  - name: nats
    files: [nats.conf]
