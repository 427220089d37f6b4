apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nomend
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: nomend
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: grpc}]
    - ports: [{port: metrics}]
      from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: monitoring
