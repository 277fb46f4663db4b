<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.freshet</groupId>
    <artifactId>freshet-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>freshet-status</artifactId>
  <description>The server of a job's probes, metrics, status page and state</description>

  <properties>
    <api.phase>verify</api.phase>
  </properties>

  <dependencies>
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-core</artifactId></dependency>
    <dependency><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-databind</artifactId></dependency>
    <dependency><groupId>com.fasterxml.jackson.datatype</groupId><artifactId>jackson-datatype-jdk8</artifactId></dependency>
    <dependency><groupId>com.fasterxml.jackson.datatype</groupId><artifactId>jackson-datatype-jsr310</artifactId></dependency>
    <dependency><groupId>io.prometheus</groupId><artifactId>simpleclient_common</artifactId></dependency>
    <dependency><groupId>io.prometheus</groupId><artifactId>simpleclient_hotspot</artifactId></dependency>
  </dependencies>

  <profiles>
    <!-- A release that lacks this module has no API of it to compare with. -->
    <profile>
      <id>not-in-baseline</id>
      <activation><file><missing>${maven.multiModuleProjectDirectory}/target/baseline/freshet-status.jar</missing></file></activation>
      <properties><japicmp.skip>true</japicmp.skip></properties>
    </profile>
  </profiles>
</project>
