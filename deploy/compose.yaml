# Untested. Both ports are open to this machine only: put a proxy with TLS before the server.
name: waybook

services:
  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: waybook
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it to letters and digits}
    ports: ["127.0.0.1:5432:5432"]
    volumes: ["store:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "waybook"]
      interval: 5s
      retries: 12

  server:
    build: {context: .., dockerfile: deploy/Dockerfile}
    restart: unless-stopped
    depends_on:
      database: {condition: service_healthy}
    environment:
      WAYBOOK_STORE: postgresql://waybook:${POSTGRES_PASSWORD}@database/waybook
      WAYBOOK_TOKEN: ${WAYBOOK_TOKEN:?Set it to a long secret}
      WAYBOOK_READ_TOKEN: ${WAYBOOK_READ_TOKEN:-}
    ports: ["127.0.0.1:8484:8484"]

volumes:
  store:
