# A whole pipeline on one host. In this folder:
#   export HOTLINE_HTTP_TOKEN=$(openssl rand -hex 16)
#   docker compose up --build
# The page is then at http://localhost:8470, and Grafana, as admin, at http://localhost:3000. The token is the password of both.
name: hotline

x-hotline: &hotline
  image: hotline:local
  pull_policy: never
  restart: unless-stopped
  stop_grace_period: 40s
  depends_on:
    topics: { condition: service_completed_successfully }

x-environment: &environment
  HOTLINE_BOOTSTRAP: kafka:19092
  HOTLINE_HTTP_HOST: 0.0.0.0
  HOTLINE_HTTP_TOKEN: ${HOTLINE_HTTP_TOKEN:?set it to a secret of 16 or more characters}
  # If it is set, applications can post with this one.
  HOTLINE_HTTP_POST_TOKEN:

services:
  kafka:
    image: apache/kafka:4.2.2
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,INNER://:19092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://localhost:9092,INNER://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INNER:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INNER
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-cluster.sh, cluster-id, --bootstrap-server, "kafka:19092"]
      interval: 20s
      start_period: 60s

  topics:
    image: hotline:local
    build: ../..
    command: [topics, create]
    environment: *environment
    depends_on:
      kafka: { condition: service_healthy }

  resolver:
    <<: *hotline
    command: [resolver, --http, "9464", --store, /store, --store-size, 512M]
    environment: { <<: *environment, HOTLINE_JAVA_OPTS: -Xmx2g }
    volumes: ["store:/store"]
    deploy: { replicas: 2 }

  serve:
    <<: *hotline
    command: [serve, --data, /data/history, --http-name, serve]
    environment: { <<: *environment, HOTLINE_JAVA_OPTS: -Xmx2g }
    ports: ["127.0.0.1:8470:8470"]
    volumes: ["history:/data"]

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    secrets: [token]
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../dashboards/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus

  grafana:
    image: grafana/grafana:11.6.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${HOTLINE_HTTP_TOKEN}
      # Grafana would otherwise call home.
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED: "true"
      GF_SECURITY_DISABLE_GRAVATAR: "true"
    volumes:
      - ./grafana-datasource.yml:/etc/grafana/provisioning/datasources/hotline.yml:ro
      - ./grafana-dashboards.yml:/etc/grafana/provisioning/dashboards/hotline.yml:ro
      - ../dashboards:/etc/grafana/hotline:ro

secrets:
  token: { environment: HOTLINE_HTTP_TOKEN }

volumes:
  kafka:
  history:
  prometheus:
  # In memory, and shared by the resolvers.
  store:
    driver_opts: { type: tmpfs, device: tmpfs, o: "size=640m,uid=10001,gid=10001,mode=0700" }
