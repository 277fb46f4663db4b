<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.freshet</groupId>
    <artifactId>freshet-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>freshet-core</artifactId>
  <description>RDDs, storage, the local engine, state and streams</description>

  <properties>
    <api.phase>verify</api.phase>
  </properties>

  <dependencies>
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-checkpoint</artifactId></dependency>
    <dependency><groupId>com.esotericsoftware.kryo</groupId><artifactId>kryo5</artifactId></dependency>
    <dependency><groupId>io.prometheus</groupId><artifactId>simpleclient</artifactId></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-api</artifactId></dependency>
    <dependency><groupId>org.junit.platform</groupId><artifactId>junit-platform-launcher</artifactId><scope>test</scope></dependency>
  </dependencies>
</project>
