{{- if .Values.alerts.enabled }}
{{- $job := include "freshet.setting" (list . "job.name") }}
{{- /* The labels that a ServiceMonitor gives to every sample, the JVM's too. */}}
{{- $own := printf "namespace=%q,service=%q" .Release.Namespace (include "freshet.name" .) }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "freshet.name" . }}
  labels: {{- merge (include "freshet.labels" . | fromYaml) .Values.alerts.labels | toYaml | nindent 4 }}
spec:
  groups:
    - name: {{ include "freshet.name" . }}
      rules:
        - alert: FreshetNotRunning
          expr: absent(freshet_ready{ {{- $own -}} } == 1)
          for: 10m
          labels: {severity: critical, job_name: {{ quote $job }}, namespace: {{ quote .Release.Namespace }}}
          annotations:
            summary: The job is down, recovering or waiting out an outage. Its log says which.
        - alert: FreshetCannotCommit
          expr: increase(freshet_recoveries_total{ {{- $own -}} }[5m]) > 2 and increase(freshet_batches_total{ {{- $own -}} }[5m]) == 0
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: The job recovers, but every batch then meets an outage. Its log says which.
        - alert: FreshetStalled
          expr: time() - freshet_last_progress_timestamp_seconds{ {{- $own -}} } > 300 and freshet_ready == 1
          for: 1m
          labels: {severity: critical}
          annotations:
            summary: A batch has been running for over five minutes. Take a thread dump.
        - alert: FreshetRestarting
          expr: changes(max by (namespace, service, pod) (process_start_time_seconds{ {{- $own -}} })[30m:1m]) >= 3
          labels: {severity: warning, job_name: {{ quote $job }}}
          annotations:
            summary: The job keeps restarting. The log of its last run says why.
        - alert: FreshetFallingBehind
          expr: freshet_source_lag_records{ {{- $own -}} } > {{ int64 .Values.alerts.lagRecords }} and deriv(freshet_source_lag_records{ {{- $own -}} }[10m]) >= 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: Lag is high and not falling. Find the slow step, or add cores.
        - alert: FreshetSnapshotOld
          expr: freshet_snapshot_age_seconds{ {{- $own -}} } > 900
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: No snapshot covers the recent batches. Check the checkpoint's store.
        - alert: FreshetHeapNearlyFull
          expr: jvm_memory_pool_collection_used_bytes{ {{- $own -}} ,pool=~".*(Old|Tenured) Gen"} / jvm_memory_pool_bytes_max > 0.9
          for: 15m
          labels: {severity: warning, job_name: {{ quote $job }}}
          annotations:
            summary: The heap is over 90% full after collection. Add memory, or set state.store=rocksdb.
{{- end }}
