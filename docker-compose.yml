# A Termloom cluster on one Docker host. Put the four secrets in .env first; docs/deployment.md shows how.
name: termloom

x-settings: &settings
  TERMLOOM_DATABASE_URL: postgresql://termloom:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@postgres:5432/termloom
  TERMLOOM_REDIS_URL: redis://:${VALKEY_PASSWORD:?Set VALKEY_PASSWORD in .env}@valkey:6379/0
  TERMLOOM_STORE_URL: s3://termloom
  AWS_ENDPOINT: http://s3:8333
  AWS_ALLOW_HTTP: "true"
  AWS_REGION: us-east-1
  AWS_ACCESS_KEY_ID: termloom
  AWS_SECRET_ACCESS_KEY: ${S3_PASSWORD:?Set S3_PASSWORD in .env}
  TERMLOOM_CACHE_DIR: /var/cache/termloom/artifacts
  TERMLOOM_DOWNLOADS_DIR: /var/lib/termloom/downloads
  TERMLOOM_LOG_LEVEL: info

x-service: &service
  restart: unless-stopped
  networks: [backend]
  security_opt: ["no-new-privileges:true"]
  logging:
    options: {max-size: 50m, max-file: "5"}

x-termloom: &termloom
  <<: *service
  networks: [backend, default]
  init: true
  read_only: true
  cap_drop: [ALL]
  tmpfs: [/tmp]
  stop_grace_period: 30s
  # Any further TERMLOOM_ settings, such as limits or the hosts allowed for webhooks.
  env_file: [{path: termloom.env, required: false}]
  depends_on:
    migrate: {condition: service_completed_successfully}
    valkey: {condition: service_healthy}
    s3: {condition: service_healthy}

x-api-image: &api-image
  build: {context: ., dockerfile: deploy/Dockerfile, target: api}

x-worker: &worker
  <<: *termloom
  build: {context: ., dockerfile: deploy/Dockerfile, target: worker}
  volumes:
    - worker-cache:/var/cache/termloom
    - downloads:/var/lib/termloom/downloads
  environment:
    <<: *settings
    TERMLOOM_LIVENESS_FILE: /tmp/alive
  healthcheck:
    test: [CMD, sh, -c, "find /tmp/alive -mmin -2 | grep -q ."]
    interval: 10s
    start_period: 60s

services:
  api:
    <<: [*termloom, *api-image]
    command: [python, -m, termloom_api, --bind, "0.0.0.0:8642"]
    environment:
      <<: *settings
      TERMLOOM_API_KEY: ${TERMLOOM_API_KEY:?Set TERMLOOM_API_KEY in .env}
    ports: ["${TERMLOOM_LISTEN:-127.0.0.1:8642}:8642"]
    volumes: ["api-cache:/var/cache/termloom"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.urlopen('http://127.0.0.1:8642/v1/health/ready', timeout=4)
      interval: 10s
      start_period: 60s

  interactive:
    <<: *worker
    command: [python, -m, termloom_worker, interactive]

  batch:
    <<: *worker
    command: [python, -m, termloom_worker, batch]

  migrate:
    <<: [*termloom, *api-image]
    command: [python, -m, termloom_deploy.steps, migrate]
    restart: "no"
    environment: *settings
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    <<: *service
    image: postgres:18
    command: [postgres, -c, listen_addresses=0.0.0.0, -c, port=5432, -c, max_connections=300]
    environment:
      POSTGRES_USER: termloom
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale=C --auth-host=scram-sha-256
    shm_size: 256m
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, --quiet, --host=127.0.0.1, --port=5432, --username=termloom]
      interval: 5s
      start_period: 60s

  # It keeps nothing: whatever it loses, the database has.
  valkey:
    <<: *service
    image: valkey/valkey:9.1
    command:
      - valkey-server
      - --bind
      - 0.0.0.0
      - --port
      - "6379"
      - --requirepass
      - ${VALKEY_PASSWORD:?Set VALKEY_PASSWORD in .env}
      - --save
      - ""
      - --maxmemory
      - 512mb
      - --maxmemory-policy
      - volatile-lru
    environment:
      REDISCLI_AUTH: ${VALKEY_PASSWORD:?Set VALKEY_PASSWORD in .env}
    healthcheck:
      test: [CMD, valkey-cli, -e, -h, 127.0.0.1, -p, "6379", ping]
      interval: 5s

  s3:
    <<: *service
    image: chrislusf/seaweedfs:4.18
    command:
      - server
      - -dir=/data
      # Only the S3 gateway asks for credentials, so the other parts listen on the container's loopback.
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.port=9333
      - -master.telemetry=false
      - -master.volumeSizeLimitMB=1024
      - -volume.port=8080
      - -volume.max=2000
      - -volume.preStopSeconds=0
      - -filer.port=8888
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port=8333
      - -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: termloom
      AWS_SECRET_ACCESS_KEY: ${S3_PASSWORD:?Set S3_PASSWORD in .env}
    volumes: ["s3:/data"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 5s
      start_period: 60s

networks:
  default:
  backend:
    internal: true

volumes:
  postgres:
  s3:
  downloads:
  api-cache:
  worker-cache:
