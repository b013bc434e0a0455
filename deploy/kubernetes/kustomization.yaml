# PostgreSQL, the bucket and the Secret named termloom are yours to provide: see docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - settings.yaml
  - api.yaml
  - interactive.yaml
  - batch.yaml
  - valkey.yaml
  - network.yaml
images:
  - name: termloom-api
    newName: registry.example.com/termloom-api
    newTag: 0.1.0
  - name: termloom-worker
    newName: registry.example.com/termloom-worker
    newTag: 0.1.0
