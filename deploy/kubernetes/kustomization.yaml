# Replicas on a PostgreSQL that you run. See docs/operations.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: nomen
resources:
  - namespace.yaml
  - deployment.yaml
  - service.yaml
  - network-policy.yaml
# The map's name follows its contents, so a change replaces the pods one by one.
configMapGenerator:
  - name: nomend
    files: [nomend.toml]
# Name the image that you built from deploy/Dockerfile.
images:
  - name: nomen
    newName: registry.example.com/nomen
    newTag: 0.1.0
