groups:
  - name: hotline
    rules:
      - alert: HotlineKafkaUnreachable
        expr: hotline_kafka_up == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "serve at {{ $labels.instance }} cannot reach Kafka."
          description: "The page shows no new counts, and the gateway refuses profiles."
      - alert: HotlineHistoryWaitsForItsDatabase
        expr: hotline_history_up == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "serve at {{ $labels.instance }} cannot store counts."
          description: "Its log has the cause, such as a shard that is away or a full disk. Kafka keeps the counts for 7 days."
      - alert: HotlineNothingIsCounted
        expr: max(min_over_time(hotline_backlog_batches[10m])) > 0 unless sum(rate(hotline_samples_total[10m])) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Batches wait, and no resolver counts them."
          description: "Start a resolver, or read its log. Batches expire after 24 hours."
      - alert: HotlineResolverFallsBehind
        expr: hotline_lag_batches > 10000 and deriv(hotline_lag_batches[15m]) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "The resolver at {{ $labels.instance }} falls behind."
          description: "Add resolvers or cores, up to one thread for each partition."
      - alert: HotlineServiceIsTooHotForOnePartition
        expr: hotline_hottest_service_thread_share > 0.6
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.service }} takes most of a resolver's thread in partition {{ $labels.partition }}."
          description: "More resolvers will not help. Double the --spread of its agents, and keep more partitions than that."
      - alert: HotlineHistoryFallsBehind
        expr: hotline_history_lag_records > 5000000 and deriv(hotline_history_lag_records[15m]) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "serve at {{ $labels.instance }} falls behind."
          description: "Give resolvers a longer --flush, or fewer --keep-label."
      - alert: HotlineCountsAreLost
        expr: increase(hotline_skipped_batches_total[15m]) > 0 or increase(hotline_history_skipped_records_total[15m]) > 0
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} has skipped records."
          description: "Kafka dropped them unread, or they were damaged. Its log names them."
      - alert: HotlineRecordsAreRejected
        expr: sum(increase(hotline_rejected_records_total[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: "A producer sends records that cannot be used."
          description: "hotline.rejected has each with its reason."
      - alert: HotlineProducersShedSamples
        expr: sum(rate(hotline_shed_samples_total[15m])) > 0.01 * sum(rate(hotline_samples_total[15m]))
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Producers give up over 1% of their samples."
          description: "They cannot reach Kafka, or need a larger --memory-budget."
      - alert: HotlineSamplesAreUnresolved
        expr: sum(rate(hotline_unresolved_samples_total[30m])) > 0.2 * sum(rate(hotline_samples_total[30m]))
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "Over a fifth of all samples have no function."
          description: "The page's footer gives each service's reasons. Most often, symbols are not published."
      - alert: HotlineStoreIsFull
        expr: hotline_store_bytes{memory="private"} > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "The resolver at {{ $labels.instance }} keeps tables in its heap."
          description: "Raise --store-size, or the size of /dev/shm."
  - name: hotline-services
    rules:
      - alert: HotlineNewVersionHasAHotterLine
        expr: max without (instance) (hotline_version_growth_share) > 0.05
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.position }} takes {{ $value | humanizePercentage }} more of {{ $labels.service }} in version {{ $labels.version }}."
          description: "The page's overview links to its diff against {{ $labels.base_version }}."
  - name: hotline-agents
    rules:
      - alert: HotlineAgentCannotSend
        expr: hotline_agent_kafka_up == 0 or hotline_agent_stalled_seconds > 60
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The agent at {{ $labels.instance }} gets nothing into Kafka."
          description: "Its samples wait, and are shed once its memory is full. Its log says why."
      - alert: HotlineAgentsClockIsAhead
        expr: increase(hotline_agent_misdated_samples_total[10m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "Resolvers reject the samples of the agent at {{ $labels.instance }}."
          description: "Its host's clock is over 10 minutes ahead of Kafka's. Set the clock."
      - alert: HotlineAgentLosesSamples
        expr: increase(hotline_agent_shed_samples_total[15m]) > 0 or increase(hotline_agent_lost_perf_records_total[15m]) > 0
        for: 20m
        labels: { severity: warning }
        annotations:
          summary: "The agent at {{ $labels.instance }} keeps losing samples."
          description: "Raise its --memory-budget if it sheds them, or lower its --frequency if the kernel loses records."
