# For `promtool test rules`. A check with no exp_alerts expects silence.
rule_files: [rules.yaml]
tests:
  - name: a job that waits, and then is gone
    interval: 1m
    input_series:
      - {series: 'freshet_ready{namespace="default",service="orders-freshet"}', values: '1+0x20 0+0x7 stale'}
    alert_rule_test:
      - {alertname: FreshetNotRunning, eval_time: 20m}
      - {alertname: FreshetNotRunning, eval_time: 29m}
      - alertname: FreshetNotRunning
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: critical, job_name: orders, namespace: default}
            exp_annotations: {summary: "The job is down, recovering or waiting out an outage. Its log says which."}
  - name: a slow batch is no fault, a stuck one is
    interval: 1m
    input_series:
      - {series: 'freshet_health{namespace="default",service="orders-freshet",health="slow"}', values: '0+0x10 1 1 0+0x7 1+0x6 0+0x12'}
      - {series: 'freshet_health{namespace="default",service="orders-freshet",health="stalled"}', values: '0+0x27 1+0x12'}
    alert_rule_test:
      - {alertname: FreshetStalled, eval_time: 20m}
      - {alertname: FreshetStalled, eval_time: 24m}
      - alertname: FreshetStalled
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: default, service: orders-freshet}
            exp_annotations: {summary: "A batch has been running for over five minutes. Take a thread dump."}
  - name: a short outage is no fault, a long one is
    interval: 1m
    input_series:
      - {series: 'freshet_health{namespace="default",service="orders-freshet",health="waiting"}', values: '0+0x17 1 1 1 0 1+0x20'}
    alert_rule_test:
      - {alertname: FreshetCannotCommit, eval_time: 20m}
      - alertname: FreshetCannotCommit
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: critical, health: waiting, namespace: default, service: orders-freshet}
            exp_annotations: {summary: "The process has met an outage, and has committed nothing since. Its status page says which."}
  - name: one restart is an upgrade, three are a fault
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{namespace="default",service="orders-freshet"}', values: '1+0x10 2+0x40 3+1x5'}
    alert_rule_test:
      - {alertname: FreshetRestarting, eval_time: 20m}
      - alertname: FreshetRestarting
        eval_time: 56m
        exp_alerts:
          - exp_labels: {severity: warning, job_name: orders, namespace: default, service: orders-freshet}
            exp_annotations: {summary: "The job keeps restarting. The log of its last run says why."}
  - name: a backlog that shrinks is no fault
    interval: 1m
    input_series:
      - {series: 'freshet_lag_records{namespace="default",service="orders-freshet"}', values: '900000-10000x40 500000+10000x40'}
    alert_rule_test:
      - {alertname: FreshetFallingBehind, eval_time: 40m}
      - alertname: FreshetFallingBehind
        eval_time: 75m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: default, service: orders-freshet}
            exp_annotations: {summary: "Lag is high and not falling. The status page names the bottleneck."}
  - name: the first batch after a quiet spell finds an old snapshot
    interval: 1m
    input_series:
      - {series: 'freshet_snapshot_age_seconds{namespace="default",service="orders-freshet"}', values: '0 5000 0+0x20 60+60x40'}
    alert_rule_test:
      - {alertname: FreshetSnapshotOld, eval_time: 1m}
      - {alertname: FreshetSnapshotOld, eval_time: 20m}
      - alertname: FreshetSnapshotOld
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: default, service: orders-freshet}
            exp_annotations: {summary: "No snapshot covers the recent batches. Check the checkpoint's store."}
  - name: a heap that stays full
    interval: 1m
    input_series:
      - {series: 'jvm_memory_pool_collection_used_bytes{namespace="default",service="orders-freshet",pool="PS Old Gen"}', values: '50+0x20 95+0x20'}
      - {series: 'jvm_memory_pool_bytes_max{namespace="default",service="orders-freshet",pool="PS Old Gen"}', values: '100+0x41'}
    alert_rule_test:
      - {alertname: FreshetHeapNearlyFull, eval_time: 20m}
      - alertname: FreshetHeapNearlyFull
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, job_name: orders, pool: PS Old Gen, namespace: default, service: orders-freshet}
            exp_annotations: {summary: "The heap is over 90% full after collection. Add memory, or set state.store=rocksdb."}
