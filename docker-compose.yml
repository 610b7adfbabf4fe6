name: epigraph

x-epigraph: &epigraph
  # Each service has its own tag of the one build, so none is ever looked for in a registry.
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgresql://epigraph@postgres/epigraph
    # Apart from the URL, so the password may hold any character.
    PGPASSWORD: &password ${POSTGRES_PASSWORD:-epigraph}
    REDIS_URL: redis://redis:6379/0
  volumes:
    - downloads:/home/epigraph/.cache
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

x-worker: &worker
  <<: *epigraph
  # Time for model calls in flight to finish, so they are not paid for twice.
  stop_grace_period: 130s
  healthcheck:
    test: [CMD, epigraph, health]
    interval: 30s
    timeout: 20s
    retries: 3
    start_period: 60s

services:
  postgres:
    image: pgvector/pgvector:pg18
    user: postgres
    restart: unless-stopped
    command:
      - postgres
      - --max_connections=200
      - --shared_buffers=256MB
      - --autovacuum_naptime=5s
      - --jit=off
      # Errors quote statements and values, which hold users' text.
      - --log_min_messages=log
      - --log_min_error_statement=panic
      - --log_error_verbosity=terse
    shm_size: 512mb
    environment:
      POSTGRES_USER: epigraph
      POSTGRES_DB: epigraph
      POSTGRES_PASSWORD: *password
    ports:
      - 127.0.0.1:${POSTGRES_PORT:-5432}:5432
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      # Over TCP: the image's first-run server listens on its Unix socket only.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=epigraph]
      interval: 5s
      timeout: 5s
      retries: 24

  redis:
    image: redis:8
    user: redis
    restart: unless-stopped
    # Postgres is the record of work, so Redis saves nothing.
    command: [redis-server, --save, "", --appendonly, "no"]
    ports:
      - 127.0.0.1:${REDIS_PORT:-6379}:6379
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 5s
      timeout: 5s
      retries: 12

  migrate:
    <<: *epigraph
    command: [migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  api:
    <<: *epigraph
    command: [api, --host, 0.0.0.0, --port, "8000"]
    ports:
      - 127.0.0.1:${API_PORT:-8000}:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8000/readyz", timeout=5)
      interval: 10s
      timeout: 10s
      retries: 3
      start_period: 30s

  extract:
    <<: *worker
    command: [worker, --role, extract]

  graph:
    <<: *worker
    command: [worker, --role, graph]

  embed:
    <<: *worker
    command: [worker, --role, embed]

  beat:
    <<: *epigraph
    command: [beat]
    # A fixed name makes Compose refuse to scale it: two beats would send everything twice.
    container_name: ${COMPOSE_PROJECT_NAME:-epigraph}-beat

volumes:
  postgres:
  downloads:
