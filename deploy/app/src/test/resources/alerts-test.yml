# For `promtool test rules`: a pipeline whose resolvers are all gone, and then one that is well.
rule_files: [../../../../dashboards/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - { series: hotline_backlog_batches, values: 10+10x20 }
    alert_rule_test:
      - alertname: HotlineNothingIsCounted
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: Batches wait, and no resolver counts them.
              description: Start a resolver, or read its log. Batches expire after 24 hours.
  - interval: 1m
    input_series:
      - { series: hotline_backlog_batches, values: 500x120 }
      - { series: hotline_lag_batches, values: 20x120 }
      - { series: hotline_kafka_up, values: 1x120 }
      - { series: hotline_samples_total, values: 0+1000x120 }
      - { series: hotline_shed_samples_total, values: 0+1x120 }
      - { series: hotline_unresolved_samples_total, values: 0+50x120 }
      - { series: 'hotline_store_bytes{memory="private"}', values: 0x120 }
    promql_expr_test:
      - { expr: 'ALERTS{alertstate="firing"}', eval_time: 2h, exp_samples: [] }
  # One service that fills a thread, and one that only caught up for a while.
  - interval: 1m
    input_series:
      - { series: 'hotline_hottest_service_thread_share{service="hot",partition="1"}', values: 0.8x30 }
      - { series: 'hotline_hottest_service_thread_share{service="late",partition="2"}', values: 0.1x20 0.9x9 }
    promql_expr_test:
      - expr: count by (alertname, service) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - { labels: '{alertname="HotlineServiceIsTooHotForOnePartition",service="hot"}', value: 1 }
  # Agents: one that is well, one with no Kafka, one whose writes hang, one with a wrong clock, and one that sheds.
  - interval: 1m
    input_series:
      - { series: 'hotline_agent_kafka_up{instance="well"}', values: 1x40 }
      - { series: 'hotline_agent_stalled_seconds{instance="well"}', values: 1x40 }
      - { series: 'hotline_agent_misdated_samples_total{instance="well"}', values: 7x40 }
      - { series: 'hotline_agent_kafka_up{instance="cut"}', values: 0x40 }
      - { series: 'hotline_agent_stalled_seconds{instance="hung"}', values: 0+60x40 }
      - { series: 'hotline_agent_misdated_samples_total{instance="ahead"}', values: 0+100x40 }
      - { series: 'hotline_agent_shed_samples_total{instance="full"}', values: 0+100x40 }
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples:
          - { labels: '{alertname="HotlineAgentCannotSend",instance="cut"}', value: 1 }
          - { labels: '{alertname="HotlineAgentCannotSend",instance="hung"}', value: 1 }
          - { labels: '{alertname="HotlineAgentsClockIsAhead",instance="ahead"}', value: 1 }
          - { labels: '{alertname="HotlineAgentLosesSamples",instance="full"}', value: 1 }
  # New versions: one whose line grew much, seen by two servers, and one whose line grew little.
  - interval: 1m
    input_series:
      - { series: 'hotline_version_growth_share{service="slower",instance="a"}', values: 0.2x20 }
      - { series: 'hotline_version_growth_share{service="slower",instance="b"}', values: 0.2x20 }
      - { series: 'hotline_version_growth_share{service="alike",instance="a"}', values: 0.01x20 }
    promql_expr_test:
      - expr: count by (alertname, service) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="HotlineNewVersionHasAHotterLine",service="slower"}', value: 1 }
