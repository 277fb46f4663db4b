# An example's name, a class name, or the text of a Java source file: --set-file job=Totals.java
job: wordcount
# Jars in the image that hold the job or its libraries.
jars: []

# Freshet's settings, by their own keys. Unless they are set here, job.name is the release's name,
# checkpoint.dir is on the volume claim, and http.host is open to the pod network.
settings: {}
#  kafka.bootstrap.servers: kafka:9092
#  job.input: lines
#  job.output: counts

# Settings whose values are in a Secret.
secretSettings: {}
#  kafka.sasl.jaas.config: {name: kafka-login, key: jaas}

# Small text files, by name. They appear in /etc/freshet.
files: {}

# With more than one, the others are standbys, each on a node of its own. checkpoint.dir must then be on S3, or
# persistence.existingClaim a ReadWriteMany claim.
replicas: 1

image:
  repository: freshet
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# The checkpoint's volume claim, which outlives the release. None is made if checkpoint.dir is on S3.
persistence:
  enabled: true
  size: 10Gi
  storageClass: ""
  existingClaim: ""

# The heap is 70% of the memory limit, unless javaOpts says otherwise. With the setting state.store=rocksdb it is 40%,
# and state.rocksdb.memory is 20%.
resources:
  requests: {cpu: "1", memory: 1Gi}
  limits: {memory: 1Gi}
javaOpts: ""

# The volume for spills and RocksDB's files, which need not outlive the pod. An emptyDir if empty.
scratchVolume: {}
#  emptyDir: {sizeLimit: 50Gi}

# Keep this above the setting shutdown.timeout, which is 20s by default.
terminationGracePeriodSeconds: 45

# Runs the tasks on Spark: this pod is the driver, and starts the executors as pods. Its image must have Freshet's Spark
# module, and checkpoint.dir must be on S3 or a shared volume. Size executors with spark.executor.* in settings.
spark:
  enabled: false
  executors: 2
  # The executors' image. It must be of the Spark version that Freshet was built with.
  image: apache/spark:4.3.0

# These need the Prometheus Operator's resource definitions.
serviceMonitor:
  enabled: false
  interval: 15s
  labels: {}
alerts:
  enabled: false
  labels: {}
  # Lag above this many records, and not falling, raises an alert.
  lagRecords: 100000

# A ConfigMap for Grafana's dashboard sidecar.
dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"

# The rest goes into the pod as it is.
serviceAccountName: ""
env: []
envFrom: []
volumes: []
volumeMounts: []
podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
