# Clients check the authority's own certificate, so nothing in front may end TLS.
apiVersion: v1
kind: Service
metadata:
  name: nomend
spec:
  type: LoadBalancer
  # Keeps the caller's address, by which failed authentications are throttled.
  externalTrafficPolicy: Local
  selector:
    app.kubernetes.io/name: nomend
  ports:
    - {name: grpc, port: 7443, targetPort: grpc, appProtocol: tcp}
