<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.freshet</groupId>
    <artifactId>freshet-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>freshet-protobuf</artifactId>
  <description>Protobuf payloads, plain or with a schema registry</description>

  <properties>
    <api.phase>verify</api.phase>
  </properties>

  <dependencies>
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-core</artifactId></dependency>
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-registry</artifactId></dependency>
    <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka-clients</artifactId></dependency>
    <dependency><groupId>com.google.protobuf</groupId><artifactId>protobuf-java</artifactId></dependency>

    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-fixtures</artifactId><scope>test</scope></dependency>
  </dependencies>

  <profiles>
    <!-- A release that lacks this module has no API of it to compare with. -->
    <profile>
      <id>not-in-baseline</id>
      <activation><file><missing>${maven.multiModuleProjectDirectory}/target/baseline/freshet-protobuf.jar</missing></file></activation>
      <properties><japicmp.skip>true</japicmp.skip></properties>
    </profile>
  </profiles>
</project>
