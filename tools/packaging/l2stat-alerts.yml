# SPDX-License-Identifier: GPL-2.0-only
# Alert rules for Prometheus. They use only names that mean the same on every machine.
# Documentation/how-to/reading-results.rst says where each threshold comes from.
groups:
  - name: l2stat
    rules:
      # A file that is no longer replaced grows old, and a service that stops removes its file.
      - alert: L2statStopped
        expr: >
          time() - l2stat_timestamp_seconds > 300
          or (max_over_time(l2stat_timestamp_seconds[1d]) unless l2stat_timestamp_seconds)
          or time() - l2stat_top_timestamp_seconds > 300
          or (max_over_time(l2stat_top_timestamp_seconds[1d]) unless l2stat_top_timestamp_seconds)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: l2stat on {{ $labels.instance }} has stopped writing {{ $labels.file }}.

      # Some cores have no memory_stall, so it is only used to rule the cache out.
      - alert: SharedCacheMissesOften
        expr: >
          l2stat_metric{name="llc_mpki"} > 10
          unless ignoring (name, unit) l2stat_metric{name="memory_stall"} < 20
        for: 15m
        labels:
          severity: info
        annotations:
          summary: >-
            Cluster {{ $labels.cluster }} of {{ $labels.instance }} often misses its shared cache.
            Run 'sudo l2stat top' there.

      # One cgroup causes most of a cache's misses, while another one there misses often.
      - alert: NoisyNeighbour
        expr: >
          l2stat_top_events{name="llc_miss", scope="cgroup"} / on (instance, cluster) group_left
            sum by (instance, cluster) (l2stat_top_events{name="llc_miss", scope="cgroup"}) > 0.5
          and on (instance, cluster) (
            l2stat_top_metric{name="llc_mpki", scope="cgroup"} > 10
            and on (instance, cluster, cgroup) (
              l2stat_top_events{name="llc_miss", scope="cgroup"} / on (instance, cluster) group_left
                sum by (instance, cluster) (l2stat_top_events{name="llc_miss", scope="cgroup"})
              > 0.05 < 0.5))
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $labels.cgroup }} causes most of the misses in cluster {{ $labels.cluster }} of
            {{ $labels.instance }}, and another cgroup there misses often.

      - alert: MemorySaturated
        expr: l2stat_system_metric{name="memory_retry_rate"} > 10
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The memory of {{ $labels.instance }} turns many requests away.
