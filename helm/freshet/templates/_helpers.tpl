{{/* A StatefulSet's name may have 52 characters, and a Service's no dot. A name that is changed to fit stays unique. */}}
{{- define "freshet.name" -}}
{{- $name := contains .Chart.Name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) -}}
{{- if regexMatch "^[a-z][-a-z0-9]{0,51}$" $name -}}
{{- $name -}}
{{- else -}}
{{- printf "job-%s-%s" ($name | replace "." "-" | trunc 38 | trimAll "-") (sha256sum $name | trunc 8) -}}
{{- end -}}
{{- end -}}

{{/* Kubernetes refuses a changed selector, so no version belongs here. */}}
{{- define "freshet.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "freshet.labels" -}}
{{ include "freshet.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" | trunc 63 | quote }}
{{- end -}}

{{- define "freshet.image" -}}
{{ .Values.image.repository }}:{{ include "freshet.text" (.Values.image.tag | default .Chart.AppVersion) }}
{{- end -}}

{{/* No example's or class's name has a brace. */}}
{{- define "freshet.isSource" -}}
{{- if contains "{" .Values.job -}}
true
{{- else if and (hasSuffix ".java" .Values.job) (not (isAbs .Values.job)) -}}
{{- fail (printf "The pod has no file %[1]s. Pass its text: --set-file job=%[1]s" .Values.job) -}}
{{- end -}}
{{- end -}}

{{/* A value as it was typed: printed plainly, 1000000 would be 1e+06. A list is joined by commas. */}}
{{- define "freshet.text" -}}
{{- if kindIs "string" . -}}
{{- . -}}
{{- else if kindIs "slice" . -}}
{{- range $index, $item := . }}{{ if $index }},{{ end }}{{ include "freshet.text" $item }}{{ end -}}
{{- else -}}
{{- toJson . -}}
{{- end -}}
{{- end -}}

{{/* Copies .from into .into. `--set settings.a.b=1` makes nested maps, which become the key a.b. */}}
{{- define "freshet.flatten" -}}
{{- range $key, $value := .from -}}
{{- if and (not (kindIs "map" $value)) (not (kindIs "invalid" $value)) -}}
{{- $_ := set $.into (print $.prefix $key) (include "freshet.text" $value) -}}
{{- end -}}
{{- end -}}
{{- /* Second, so that --set overrides the same key in a values file. */ -}}
{{- range $key, $value := .from -}}
{{- if kindIs "map" $value -}}
{{- include "freshet.flatten" (dict "from" $value "into" $.into "prefix" (print $.prefix $key ".")) -}}
{{- end -}}
{{- end -}}
{{- end -}}

{{- define "freshet.secretVariable" -}}
FRESHET_SECRET_{{ sha256sum . | trunc 8 | upper }}
{{- end -}}

{{/* Every setting of the job, as a JSON object of strings. */}}
{{- define "freshet.settings" -}}
{{- $settings := dict "job.name" .Release.Name "http.host" "0.0.0.0" "http.port" "9464" -}}
{{- if .Values.persistence.enabled -}}
{{- $_ := set $settings "checkpoint.dir" "/var/lib/freshet/checkpoint" -}}
{{- end -}}
{{- if include "freshet.hasStandbys" . -}}
{{- $_ := set $settings "standby" "true" -}}
{{- end -}}
{{- if .Values.spark.enabled -}}
{{- include "freshet.flatten" (dict "from" (include "freshet.sparkSettings" . | fromYaml) "into" $settings "prefix" "") -}}
{{- end -}}
{{- include "freshet.flatten" (dict "from" .Values.settings "into" $settings "prefix" "") -}}
{{- $limit := dig "limits" "memory" "" (.Values.resources | default dict) -}}
{{- if and $limit (eq (get $settings "state.store" | trim | lower) "rocksdb") (not (hasKey $settings "state.rocksdb.memory")) -}}
{{- $_ := set $settings "state.rocksdb.memory" (printf "%dm" (div (include "freshet.mebibytes" $limit) 5)) -}}
{{- end -}}
{{- $directory := get $settings "checkpoint.dir" -}}
{{- $mounts := .Values.persistence.enabled | ternary (list (dict "mountPath" "/var/lib/freshet")) list | concat .Values.volumeMounts -}}
{{- $durable := hasPrefix "s3://" $directory -}}
{{- range $mounts -}}
{{- $durable = or $durable (hasPrefix (print (clean .mountPath) "/") (print (clean $directory) "/")) -}}
{{- end -}}
{{- if not $durable -}}
{{- fail "The checkpoint would be lost with the pod. Keep persistence.enabled=true and checkpoint.dir under /var/lib/freshet, or set checkpoint.dir to s3://BUCKET/PREFIX." -}}
{{- end -}}
{{- if and .Values.spark.enabled (hasPrefix "/var/lib/freshet/" (print (clean $directory) "/")) -}}
{{- fail "Spark's executors cannot reach the pod's own claim. Set checkpoint.dir to s3://BUCKET/PREFIX, or to a ReadWriteMany volume given in volumes and volumeMounts." -}}
{{- end -}}
{{- if include "freshet.hasStandbys" . -}}
{{- if and .Values.persistence.enabled (not .Values.persistence.existingClaim) (not (hasPrefix "s3://" $directory)) -}}
{{- fail "Replicas cannot share the chart's own claim. Set checkpoint.dir to s3://BUCKET/PREFIX, or name a ReadWriteMany claim in persistence.existingClaim." -}}
{{- else if ne (get $settings "standby" | trim | lower) "true" -}}
{{- fail "Without standby=true, replicas would evict each other. Leave that setting out." -}}
{{- else if .Values.spark.enabled -}}
{{- fail "A Spark driver has one address, so spark.enabled needs replicas=1." -}}
{{- end -}}
{{- end -}}
{{- range $key, $_ := .Values.secretSettings -}}
{{- $_ := set $settings $key (printf "${env:%s}" (include "freshet.secretVariable" $key)) -}}
{{- end -}}
{{- toJson $settings -}}
{{- end -}}

{{/* The values of an earlier chart, which --reuse-values keeps, have no replicas. */}}
{{- define "freshet.hasStandbys" -}}
{{- if gt (.Values.replicas | default 1 | int) 1 }}true{{ end -}}
{{- end -}}

{{/* A standby is of no use on its owner's node. */}}
{{- define "freshet.affinity" -}}
{{- $affinity := deepCopy (.Values.affinity | default dict) -}}
{{- if and (include "freshet.hasStandbys" .) (not (hasKey $affinity "podAntiAffinity")) -}}
{{- $term := dict "topologyKey" "kubernetes.io/hostname" "labelSelector" (dict "matchLabels" (include "freshet.selector" . | fromYaml)) -}}
{{- $_ := set $affinity "podAntiAffinity" (dict "requiredDuringSchedulingIgnoredDuringExecution" (list $term)) -}}
{{- end -}}
{{- toYaml $affinity -}}
{{- end -}}

{{/* Takes (list ROOT KEY). */}}
{{- define "freshet.setting" -}}
{{ get (include "freshet.settings" (first .) | fromJson) (last .) }}
{{- end -}}

{{- define "freshet.usesRocksdb" -}}
{{- if eq (include "freshet.setting" (list . "state.store") | trim | lower) "rocksdb" }}true{{ end -}}
{{- end -}}

{{/* A Kubernetes quantity of memory, such as 1.5Gi or 800M. */}}
{{- define "freshet.mebibytes" -}}
{{- $text := include "freshet.text" . -}}
{{- $unit := regexFind "[kKMGT]i?$" $text -}}
{{- $bytes := dict "" 1 "k" 1e3 "M" 1e6 "G" 1e9 "T" 1e12 "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 "Ti" 1099511627776 -}}
{{- divf (mulf (trimSuffix $unit $text) (get $bytes $unit)) 1048576 | int64 -}}
{{- end -}}

{{/* The name of the checkpoint's claim, or nothing. */}}
{{- define "freshet.claim" -}}
{{- if and .Values.persistence.enabled (not (hasPrefix "s3://" (include "freshet.setting" (list . "checkpoint.dir")))) -}}
{{- .Values.persistence.existingClaim | default (include "freshet.name" .) -}}
{{- end -}}
{{- end -}}

{{/* A .properties file reads JSON's escapes, but would drop the spaces at either end of a value. */}}
{{- define "freshet.properties" -}}
{{- range $key, $value := include "freshet.settings" . | fromJson -}}
{{- $escaped := toRawJson $value | trimPrefix "\"" | trimSuffix "\"" | replace "'" "\\'" -}}
{{ regexReplaceAll "[ =:#!\\\\]" $key "\\$0" }}={{ regexReplaceAllLiteral "^ | $" $escaped "\\u0020" }}
{{ end -}}
{{- end -}}

{{/* What the pod finds in /etc/freshet. */}}
{{- define "freshet.files" -}}
{{- $files := dict "freshet.properties" (include "freshet.properties" .) -}}
{{- if include "freshet.isSource" . }}{{ $_ := set $files "Job.java" .Values.job }}{{ end -}}
{{- if .Values.spark.enabled }}{{ $_ := set $files "executor.yaml" (include "freshet.executor" .) }}{{ end -}}
{{- merge $files .Values.files | toYaml -}}
{{- end -}}
