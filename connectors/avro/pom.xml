<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.freshet</groupId>
    <artifactId>freshet-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>freshet-avro</artifactId>
  <description>Avro payloads, plain or with a schema registry</description>

  <properties>
    <api.phase>verify</api.phase>
  </properties>

  <dependencies>
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-core</artifactId></dependency>
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-registry</artifactId></dependency>
    <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka-clients</artifactId></dependency>
    <dependency><groupId>org.apache.avro</groupId><artifactId>avro</artifactId></dependency>
    <dependency><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-databind</artifactId></dependency>

    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-fixtures</artifactId><scope>test</scope></dependency>
    <dependency><groupId>org.apache.avro</groupId><artifactId>avro-compiler</artifactId><version>1.12.2</version><scope>test</scope></dependency>
    <dependency><groupId>io.apicurio</groupId><artifactId>apicurio-registry-serdes-avro-serde</artifactId><version>2.6.13.Final</version><scope>test</scope></dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <!-- A small heap, in which a decoder that believes a corrupt length fails its tests. -->
        <configuration><argLine>-Xmx128m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine></configuration>
      </plugin>
    </plugins>
  </build>
</project>
