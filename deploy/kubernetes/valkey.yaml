# It keeps nothing: whatever it loses, the database has.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: termloom-valkey
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: termloom, app.kubernetes.io/component: valkey}
  template:
    metadata:
      labels: {app.kubernetes.io/name: termloom, app.kubernetes.io/component: valkey}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: valkey
          image: valkey/valkey:9.1
          command: [valkey-server, --requirepass, $(REDISCLI_AUTH), --save, "", --maxmemory, 512mb, --maxmemory-policy, volatile-lru]
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: {name: termloom, key: VALKEY_PASSWORD}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          ports:
            - {name: valkey, containerPort: 6379}
          livenessProbe:
            exec: {command: [valkey-cli, -e, ping]}
            timeoutSeconds: 5
          readinessProbe:
            tcpSocket: {port: valkey}
            periodSeconds: 2
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: termloom-valkey
spec:
  selector: {app.kubernetes.io/name: termloom, app.kubernetes.io/component: valkey}
  ports:
    - {name: valkey, port: 6379, targetPort: valkey}
