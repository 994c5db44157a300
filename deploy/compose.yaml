# PostgreSQL, `serve` and two workers. See docs/how-to/deploy.md.
name: bulkhead

x-process: &process
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  # Tokens and settings. The superuser's password is in deploy/.env, which these never see.
  env_file: ../.env
  environment:
    BULKHEAD_DATABASE_URL: postgresql://bulkhead@postgres/bulkhead
    # Apart from the URL, so that it needs no escaping.
    PGPASSWORD: ${LOGIN_PASSWORD:?set it in deploy/.env}
    BULKHEAD_FRONT_ONLY: "true"
    BULKHEAD_HOME: /var/lib/bulkhead/.bulkhead
    BULKHEAD_EXPORTS: /var/lib/bulkhead/exports
    # The image's health check asks /readyz on this port.
    BULKHEAD_HTTP: 0.0.0.0:8470
    BULKHEAD_WORKER_HTTP: 0.0.0.0:8470
    BULKHEAD_DRAIN_SECONDS: "30"
  stop_grace_period: 75s
  volumes:
    # Every process needs the same keys.json.
    - state:/var/lib/bulkhead
  depends_on:
    postgres:
      condition: service_healthy
  restart: unless-stopped
  init: true
  read_only: true
  # A tool server's program may run what it unpacks there.
  tmpfs: ["/tmp:exec,mode=1777"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  serve:
    <<: *process
    command: [serve]
    ports: ["127.0.0.1:8470:8470"]

  worker:
    <<: *process
    command: [worker]
    deploy:
      replicas: 2

  postgres:
    image: postgres:15
    environment:
      POSTGRES_PASSWORD: ${SUPERUSER_PASSWORD:?set it in deploy/.env}
      LOGIN_PASSWORD: ${LOGIN_PASSWORD:?set it in deploy/.env}
    volumes:
      - database:/var/lib/postgresql/data
      - ./roles.sql:/docker-entrypoint-initdb.d/roles.sql:ro
    healthcheck:
      # Over TCP, which stays closed until roles.sql has run.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, bulkhead]
      interval: 5s
      start_period: 60s
    restart: unless-stopped

volumes:
  database:
  state:
