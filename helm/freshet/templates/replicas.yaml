{{- if include "freshet.hasStandbys" . }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "freshet.name" . }}
  labels: {{- include "freshet.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "freshet.selector" . | nindent 6 }}
---
# For queries, which only a pod that is ready can answer.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "freshet.name" . }}-ready
  # Without the selector's labels, or the ServiceMonitor would scrape each pod twice.
  labels:
    app.kubernetes.io/instance: {{ .Release.Name | quote }}
spec:
  selector: {{- include "freshet.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 9464, targetPort: http}
{{- end }}
