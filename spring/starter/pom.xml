<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.freshet</groupId>
    <artifactId>freshet-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>freshet-spring-boot-starter</artifactId>
  <description>Runs Job beans in a Spring Boot application</description>

  <properties>
    <api.phase>verify</api.phase>
  </properties>

  <dependencies>
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-core</artifactId></dependency>

    <!-- The application brings these, in its own versions. -->
    <dependency><groupId>org.springframework.boot</groupId><artifactId>spring-boot-autoconfigure</artifactId><version>3.5.16</version><scope>provided</scope></dependency>
    <dependency><groupId>org.springframework.boot</groupId><artifactId>spring-boot-actuator</artifactId><version>3.5.16</version><scope>provided</scope></dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId><artifactId>spring-boot-health</artifactId><version>4.2.0</version><scope>provided</scope>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-annotations</artifactId><scope>provided</scope></dependency>
    <dependency><groupId>io.micrometer</groupId><artifactId>micrometer-registry-prometheus</artifactId><version>1.15.12</version><scope>provided</scope></dependency>
  </dependencies>

  <profiles>
    <!-- A release that lacks this module has no API of it to compare with. -->
    <profile>
      <id>not-in-baseline</id>
      <activation><file><missing>${maven.multiModuleProjectDirectory}/target/baseline/freshet-spring-boot-starter.jar</missing></file></activation>
      <properties><japicmp.skip>true</japicmp.skip></properties>
    </profile>
  </profiles>
</project>
