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
          expr: freshet_health{ {{- $own -}} ,health="waiting"} == 1 unless ignoring (health) freshet_standby{ {{- $own -}} } == 1
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: The process has met an outage, and has committed nothing since. Its status page says which.
        - alert: FreshetStalled
          expr: sum without (health) (freshet_health{ {{- $own -}} ,health=~"slow|stalled"}) == 1
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: A batch has been running for over five minutes. Take a thread dump.
        - alert: FreshetRestarting
          expr: changes(max by (namespace, service, pod) (process_start_time_seconds{ {{- $own -}} })[30m:1m]) >= 3
          labels: {severity: warning, job_name: {{ quote $job }}}
          annotations:
            summary: The job keeps restarting. The log of its last run says why.
        - alert: FreshetFallingBehind
          expr: avg_over_time((freshet_lag_records{ {{- $own -}} } >= 0)[2m:30s]) > {{ int64 .Values.alerts.lagRecords }} and deriv((freshet_lag_records{ {{- $own -}} } >= 0)[10m:1m]) >= 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: Lag is high and not falling. The status page names the bottleneck.
        {{- if gt (int .Values.replicas) 1 }}
        - alert: FreshetNoStandby
          expr: absent(freshet_health{ {{- $own -}} ,health="standby"} == 1)
          for: 15m
          labels: {severity: warning, job_name: {{ quote $job }}, namespace: {{ quote .Release.Namespace }}}
          annotations:
            summary: No standby is ready to take over. Its status page or log says why.
        {{- end }}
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
