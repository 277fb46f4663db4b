cards:
  large: 100000
  prefix: cards
  data: data

freshet:
  kafka.bootstrap.servers: ${KAFKA_SERVERS:127.0.0.1:9092}
  job.input: ${cards.prefix}-payments
  jobs:
    totals:
      checkpoint.dir: ${cards.data}/totals
      job.name: ${cards.prefix}-totals
      job.output: ${cards.prefix}-totals
    alerts:
      checkpoint.dir: ${cards.data}/alerts
      job.name: ${cards.prefix}-alerts
      job.output: ${cards.prefix}-alerts

server.address: 127.0.0.1
logging.level.org.apache.kafka: warn
management:
  endpoints.web.exposure.include: health, prometheus
  endpoint.health:
    show-details: always
    probes.enabled: true
