<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.freshet</groupId>
  <artifactId>freshet-bom</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>
  <description>The versions of Freshet's libraries</description>

  <dependencyManagement>
    <dependencies>
      <dependency><groupId>dev.freshet</groupId><artifactId>freshet-checkpoint</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.freshet</groupId><artifactId>freshet-s3</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.freshet</groupId><artifactId>freshet-core</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.freshet</groupId><artifactId>freshet-rocksdb</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.freshet</groupId><artifactId>freshet-testkit</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.freshet</groupId><artifactId>freshet-spark</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.freshet</groupId><artifactId>freshet-kafka</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.freshet</groupId><artifactId>freshet-registry</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.freshet</groupId><artifactId>freshet-avro</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.freshet</groupId><artifactId>freshet-json</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.freshet</groupId><artifactId>freshet-protobuf</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.freshet</groupId><artifactId>freshet-jdbc</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.freshet</groupId><artifactId>freshet-files</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.freshet</groupId><artifactId>freshet-status</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.freshet</groupId><artifactId>freshet-spring-boot-starter</artifactId><version>${project.version}</version></dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin><artifactId>maven-clean-plugin</artifactId><version>3.5.0</version></plugin>
        <plugin><artifactId>maven-install-plugin</artifactId><version>3.2.0</version></plugin>
        <plugin><groupId>com.diffplug.spotless</groupId><artifactId>spotless-maven-plugin</artifactId><version>3.11.0</version></plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
