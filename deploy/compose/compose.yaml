# Three replicas on one PostgreSQL, on one machine. See docs/operations.md.

name: nomen

x-nomend: &nomend
  image: nomen
  build:
    context: ../..
    dockerfile: deploy/Dockerfile
  environment:
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
  depends_on:
    postgres:
      condition: service_healthy
  networks: [default, database]
  read_only: true
  tmpfs: ["/var/lib/nomend:uid=65532,gid=65532,mode=0700"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  ulimits:
    core: 0
    memlock: 67108864

x-replica: &replica
  <<: *nomend
  command: [serve, --config, /etc/nomend/nomend.toml]
  restart: unless-stopped
  stop_grace_period: 45s
  volumes:
    - ./nomend.toml:/etc/nomend/nomend.toml:ro
    - seal:/var/lib/nomend-seal:ro

services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: nomen
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    healthcheck:
      # Over TCP, which is closed while the image makes the database.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, nomen]
      interval: 2s
      retries: 30
    networks: [database]
    volumes: ["database:/var/lib/postgresql/data"]

  # Once, before the replicas: docker compose run --rm init
  init:
    <<: *nomend
    profiles: [init]
    command:
      - init
      - --store=postgresql://nomen@postgres/nomen
      - --seal-key=/var/lib/nomend-seal/seal.key
      - --address=${NOMEN_HOST:-localhost}:7443
      - --address=${NOMEN_HOST:-localhost}:7444
      - --address=${NOMEN_HOST:-localhost}:7445
    volumes: ["seal:/var/lib/nomend-seal"]

  nomend-1:
    <<: *replica
    ports: ["7443:7443"]
  nomend-2:
    <<: *replica
    ports: ["7444:7443"]
  nomend-3:
    <<: *replica
    ports: ["7445:7443"]

networks:
  database:
    internal: true

volumes:
  database:
  seal:
