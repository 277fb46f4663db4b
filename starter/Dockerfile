# Freshet's image with this job in it. Run `mvn package` first.
ARG BASE=freshet:0.2.0
FROM ${BASE}
COPY --chown=10001 target/job.jar /opt/job/job.jar
