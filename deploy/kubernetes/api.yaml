apiVersion: apps/v1
kind: Deployment
metadata:
  name: termloom-api
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: termloom, app.kubernetes.io/component: api}
  template:
    metadata:
      labels: {app.kubernetes.io/name: termloom, app.kubernetes.io/component: api}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      # Migrations take turns and are repeatable, so every pod may try. Workers exit until one has succeeded.
      initContainers:
        - name: migrate
          image: termloom-api
          command: [python, -m, termloom_deploy.steps, migrate]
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
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      containers:
        - name: api
          image: termloom-api
          command: [python, -m, termloom_api, --bind, "0.0.0.0:8642"]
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
          ports:
            - {name: http, containerPort: 8642}
          startupProbe:
            httpGet: {path: /v1/health/live, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /v1/health/live, port: http}
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /v1/health/ready, port: http}
            timeoutSeconds: 5
            periodSeconds: 5
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]}  # Until the Service has stopped sending requests.
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 2Gi}
          volumeMounts:
            - {name: cache, mountPath: /var/cache/termloom}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: cache, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: termloom
spec:
  selector: {app.kubernetes.io/name: termloom, app.kubernetes.io/component: api}
  ports:
    - {name: http, port: 8642, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: termloom-api
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: termloom, app.kubernetes.io/component: api}
