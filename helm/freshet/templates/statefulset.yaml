apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ include "freshet.name" . }}
  labels: {{- include "freshet.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas | default 1 | int }}
  serviceName: {{ include "freshet.name" . }}
  # Under the default policy, a pod that never became ready is not replaced by the upgrade that would fix it.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "freshet.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "freshet.selector" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        checksum/files: {{ include "freshet.files" . | sha256sum | quote }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: {{ .Values.spark.enabled }}
      {{- if and .Values.spark.enabled (not .Values.serviceAccountName) }}
      serviceAccountName: {{ include "freshet.name" . }}
      {{- end }}
      terminationGracePeriodSeconds: {{ int .Values.terminationGracePeriodSeconds }}
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- range $key, $value := pick .Values "serviceAccountName" "nodeSelector" "tolerations" | merge (dict "imagePullSecrets" .Values.image.pullSecrets "affinity" (include "freshet.affinity" . | fromYaml)) }}
      {{- with $value }}
      {{ $key }}: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
      containers:
        - name: freshet
          image: {{ include "freshet.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [/opt/freshet/bin/freshet]
          args:
            - run
            - {{ include "freshet.isSource" . | empty | ternary (trim .Values.job) "/etc/freshet/Job.java" | quote }}
            - --config
            - /etc/freshet/freshet.properties
            {{- range .Values.jars }}
            - --jar
            - {{ quote . }}
            {{- end }}
          env:
            - name: JAVA_OPTS
              {{- if include "freshet.usesRocksdb" . }}
              value: {{ print "-XX:MaxRAMPercentage=40 " .Values.javaOpts | trim | quote }}
            # With an arena for each thread, glibc would keep much of the memory that RocksDB frees.
            - {name: MALLOC_ARENA_MAX, value: "2"}
              {{- else }}
              value: {{ quote .Values.javaOpts }}
              {{- end }}
            {{- range $key, $secret := .Values.secretSettings }}
            - name: {{ include "freshet.secretVariable" $key }}
              valueFrom:
                secretKeyRef: {{- toYaml $secret | nindent 18 }}
            {{- end }}
            {{- with .Values.env }}{{ toYaml . | nindent 12 }}{{ end }}
          {{- with .Values.envFrom }}
          envFrom: {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - name: http
              containerPort: {{ include "freshet.setting" (list . "http.port") }}
          # /healthz passes throughout a recovery, so the startup probe waits only for the JVM.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          # `kubectl describe pod` then shows why the job stopped.
          terminationMessagePolicy: FallbackToLogsOnError
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext: {{- toYaml .Values.securityContext | nindent 12 }}
          volumeMounts:
            - {name: files, mountPath: /etc/freshet, readOnly: true}
            - {name: scratch, mountPath: /tmp}
            {{- if include "freshet.claim" . }}
            - {name: checkpoint, mountPath: /var/lib/freshet}
            {{- end }}
            {{- with .Values.volumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        - name: files
          configMap:
            name: {{ include "freshet.name" . }}
        - name: scratch
          {{- .Values.scratchVolume | default (dict "emptyDir" dict) | toYaml | nindent 10 }}
        {{- with include "freshet.claim" . }}
        - name: checkpoint
          persistentVolumeClaim:
            claimName: {{ quote . }}
        {{- end }}
        {{- with .Values.volumes }}{{ toYaml . | nindent 8 }}{{ end }}
