# Whoever can read Secrets here, or run or enter a pod, can obtain every key.
apiVersion: v1
kind: Namespace
metadata:
  name: nomen
  labels:
    pod-security.kubernetes.io/enforce: restricted
