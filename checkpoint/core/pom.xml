<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.freshet</groupId>
    <artifactId>freshet-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>freshet-checkpoint</artifactId>
  <description>Durable bytes: ownership, journal and snapshots</description>

  <dependencies>
    <dependency><groupId>org.apache.avro</groupId><artifactId>avro</artifactId></dependency>
  </dependencies>
</project>
