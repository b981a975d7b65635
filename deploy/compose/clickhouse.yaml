# Keeps the history in ClickHouse, behind two servers. In this folder:
#   export HOTLINE_HTTP_TOKEN=$(openssl rand -hex 16) HOTLINE_CLICKHOUSE_PASSWORD=$(openssl rand -hex 16)
#   docker compose --file compose.yaml --file clickhouse.yaml up --build
# The page is then at http://localhost:8470 and at http://localhost:8471.
services:
  clickhouse:
    image: clickhouse/clickhouse-server:25.8
    restart: unless-stopped
    environment:
      CLICKHOUSE_USER: hotline
      CLICKHOUSE_PASSWORD: ${HOTLINE_CLICKHOUSE_PASSWORD:?set it to a secret}
    configs: [{ source: clickhouse, target: /etc/clickhouse-server/config.d/hotline.yaml }]
    volumes: ["clickhouse:/var/lib/clickhouse"]

  serve:
    command: [serve, --clickhouse, "http://clickhouse:8123", --clickhouse-user, hotline, --http-name, serve]
    environment:
      HOTLINE_CLICKHOUSE_PASSWORD: ${HOTLINE_CLICKHOUSE_PASSWORD}
    ports: !override ["127.0.0.1:8470-8471:8470"]
    volumes: !reset []
    deploy: { replicas: 2 }

configs:
  # ClickHouse would otherwise call home.
  clickhouse: { content: "send_crash_reports: { enabled: false }" }

volumes:
  clickhouse:
