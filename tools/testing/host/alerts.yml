# SPDX-License-Identifier: GPL-2.0-only
# For "promtool test rules". Each instance is named for what happens to it.
rule_files:
  - ../../packaging/l2stat-alerts.yml
tests:
  # A file is replaced on time, or no longer replaced, or removed.
  - interval: 1m
    input_series:
      - series: 'l2stat_timestamp_seconds{instance="well"}'
        values: 0+60x30
      - series: 'l2stat_timestamp_seconds{instance="hung"}'
        values: 0+60x5 300x25
      - series: 'l2stat_timestamp_seconds{instance="gone"}'
        values: 0+60x5 stale
      - series: 'l2stat_top_timestamp_seconds{instance="top-gone"}'
        values: 0+60x5 stale
    promql_expr_test:
      - expr: count by (instance, cluster, cgroup) (ALERTS{alertname="L2statStopped", alertstate="firing"})
        eval_time: 8m
        exp_samples: []
      - expr: count by (instance, cluster, cgroup) (ALERTS{alertname="L2statStopped", alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - { labels: '{instance="hung"}', value: 1 }
          - { labels: '{instance="gone"}', value: 1 }
          - { labels: '{instance="top-gone"}', value: 1 }
  # The machines of a fleet do not all have an event for stalls.
  - interval: 1m
    input_series:
      - series: 'l2stat_metric{instance="stalls", cluster="0", name="llc_mpki", unit=""}'
        values: 15x30
      - series: 'l2stat_metric{instance="stalls", cluster="0", name="memory_stall", unit="%"}'
        values: 50x30
      - series: 'l2stat_metric{instance="no-event", cluster="0", name="llc_mpki", unit=""}'
        values: 15x30
      - series: 'l2stat_metric{instance="prefetches", cluster="0", name="llc_mpki", unit=""}'
        values: 15x30
      - series: 'l2stat_metric{instance="prefetches", cluster="0", name="memory_stall", unit="%"}'
        values: 5x30
      - series: 'l2stat_metric{instance="burst", cluster="0", name="llc_mpki", unit=""}'
        values: 15x10 1x20
    promql_expr_test:
      - expr: count by (instance, cluster, cgroup) (ALERTS{alertname="SharedCacheMissesOften", alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{instance="stalls", cluster="0"}', value: 1 }
          - { labels: '{instance="no-event", cluster="0"}', value: 1 }
  # A cgroup that misses often is a neighbour only if another one suffers.
  - interval: 1m
    input_series:
      - series: 'l2stat_top_events{instance="hurts", cluster="0", scope="cgroup", cgroup="/batch", name="llc_miss"}'
        values: 800x20
      - series: 'l2stat_top_events{instance="hurts", cluster="0", scope="cgroup", cgroup="/web", name="llc_miss"}'
        values: 200x20
      - series: 'l2stat_top_metric{instance="hurts", cluster="0", scope="cgroup", cgroup="/batch", name="llc_mpki"}'
        values: 50x20
      - series: 'l2stat_top_metric{instance="hurts", cluster="0", scope="cgroup", cgroup="/web", name="llc_mpki"}'
        values: 20x20
      - series: 'l2stat_top_events{instance="harmless", cluster="0", scope="cgroup", cgroup="/batch", name="llc_miss"}'
        values: 800x20
      - series: 'l2stat_top_events{instance="harmless", cluster="0", scope="cgroup", cgroup="/web", name="llc_miss"}'
        values: 200x20
      - series: 'l2stat_top_metric{instance="harmless", cluster="0", scope="cgroup", cgroup="/batch", name="llc_mpki"}'
        values: 50x20
      - series: 'l2stat_top_metric{instance="harmless", cluster="0", scope="cgroup", cgroup="/web", name="llc_mpki"}'
        values: 1x20
    promql_expr_test:
      - expr: count by (instance, cluster, cgroup) (ALERTS{alertname="NoisyNeighbour", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{instance="hurts", cluster="0", cgroup="/batch"}', value: 1 }
  # Memory turns many requests away, or few.
  - interval: 1m
    input_series:
      - series: 'l2stat_system_metric{instance="full", system="0", name="memory_retry_rate"}'
        values: 30x20
      - series: 'l2stat_system_metric{instance="busy", system="0", name="memory_retry_rate"}'
        values: 3x20
    promql_expr_test:
      - expr: count by (instance, cluster, cgroup) (ALERTS{alertname="MemorySaturated", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{instance="full"}', value: 1 }
