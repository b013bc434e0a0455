apiVersion: apps/v1
kind: Deployment
metadata:
  name: termloom-interactive
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: termloom, app.kubernetes.io/component: interactive}
  template:
    metadata:
      labels: {app.kubernetes.io/name: termloom, app.kubernetes.io/component: interactive}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: termloom-worker
          command: [python, -m, termloom_worker, interactive]
          envFrom:
            - configMapRef: {name: termloom}
            - secretRef: {name: termloom}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          env:
            - name: TERMLOOM_REDIS_URL
              value: redis://:$(VALKEY_PASSWORD)@termloom-valkey:6379/0
            # A pod sees all of its node's cores, so say how many are its own.
            - {name: TERMLOOM_INTERACTIVE_SLOTS, value: "2"}
          startupProbe:
            exec: {command: [test, -e, /tmp/alive]}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            exec: {command: [sh, -c, "find /tmp/alive -mmin -2 | grep -q ."]}
            timeoutSeconds: 10
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {memory: 4Gi}
          volumeMounts:
            - {name: cache, mountPath: /var/cache/termloom}
            - {name: downloads, mountPath: /var/lib/termloom/downloads}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: cache, emptyDir: {}}
        - {name: downloads, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
