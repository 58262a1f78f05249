# docs/deploy.md has the steps. Ports are published on the host's loopback only.
name: persona-bridge

services:
  bridge:
    build:
      context: ../..
      dockerfile: ops/deploy/Dockerfile
    restart: unless-stopped
    init: true
    stop_grace_period: 15s # it takes up to 10 s to finish its sends
    environment:
      LANG: ${LANG:-} # the commands answer in the host's language
      REDIS_URL: redis://redis:6379
      DATABASE_PASSWORD: ${DATABASE_PASSWORD:-}
    extra_hosts:
      - host.docker.internal:host-gateway # for a model, a voice or a proxy on the host
    ports:
      - 127.0.0.1:6180:6180 # the same number on both sides, as the login link has it
    volumes:
      - home:/data
    networks: [default, stores]
    depends_on:
      redis: { condition: service_healthy }
      postgres: { condition: service_healthy, required: false }

  napcat:
    image: mlikiowa/napcat-docker:latest
    restart: unless-stopped
    environment:
      ACCOUNT: ${QQ_ACCOUNT:-} # without it, QQ stays logged out after a restart
      NAPCAT_UID: "1000"
      NAPCAT_GID: "1000"
    ports:
      - 127.0.0.1:6099:6099
    volumes:
      - napcat-config:/app/napcat/config
      - napcat-login:/app/.config/QQ

  redis:
    image: redis:7-alpine
    restart: unless-stopped
    command: [redis-server, --save, ""] # the store says what is owed, so Redis keeps nothing
    networks: [stores]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  postgres:
    image: postgres:15-bookworm
    profiles: [postgres]
    restart: unless-stopped
    environment:
      POSTGRES_USER: persona
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:-} # a new database refuses to start without one
    volumes:
      - postgres:/var/lib/postgresql/data
    networks: [stores]
    healthcheck:
      # Over TCP, which is closed while a new database is being set up.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, persona]
      interval: 5s
      start_period: 30s

networks:
  stores:
    internal: true

volumes:
  home:
  napcat-config:
  napcat-login:
  postgres:
