apiVersion: v1
kind: ConfigMap
metadata:
  name: termloom
data:
  TERMLOOM_CACHE_DIR: /var/cache/termloom/artifacts
  TERMLOOM_CACHE_BYTES: "21474836480"
  TERMLOOM_DOWNLOADS_DIR: /var/lib/termloom/downloads
  TERMLOOM_LIVENESS_FILE: /tmp/alive
  TERMLOOM_LOG_LEVEL: info
