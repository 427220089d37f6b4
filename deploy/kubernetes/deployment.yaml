apiVersion: apps/v1
kind: Deployment
metadata:
  name: nomend
spec:
  replicas: 3
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: nomend
  template:
    metadata:
      labels:
        app.kubernetes.io/name: nomend
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: nomend
      containers:
        - name: nomend
          image: nomen
          args: [serve, --config, /etc/nomend/nomend.toml]
          env:
            # A volume's top belongs to root, and the daemon wants a directory of its own.
            - name: NOMEND_DIR
              value: /run/nomend/state
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef:
                  name: nomend
                  key: database-password
          ports:
            - name: grpc
              containerPort: 7443
            - name: metrics
              containerPort: 9443
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 2
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: state, mountPath: /run/nomend}
            - {name: config, mountPath: /etc/nomend, readOnly: true}
            - {name: secrets, mountPath: /etc/nomend-secrets, readOnly: true}
      volumes:
        - name: state
          emptyDir: {medium: Memory, sizeLimit: 16Mi}
        - name: config
          configMap: {name: nomend}
        - name: secrets
          secret:
            secretName: nomend
            defaultMode: 0440
            items:
              - {key: seal.key, path: seal.key}
              - {key: database-ca.pem, path: database-ca.pem}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: nomend
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: nomend
