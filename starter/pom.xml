<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>com.example</groupId>
  <artifactId>totals</artifactId>
  <version>1</version>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency><groupId>dev.freshet</groupId><artifactId>freshet-bom</artifactId><version>0.2.0</version><type>pom</type><scope>import</scope></dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <!-- The freshet command brings these, and freshet-avro, freshet-protobuf, freshet-jdbc and freshet-files too. -->
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-kafka</artifactId><scope>provided</scope></dependency>
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-json</artifactId><scope>provided</scope></dependency>

    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-testkit</artifactId><scope>test</scope></dependency>
    <dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.14.5</version><scope>test</scope></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>2.0.17</version><scope>test</scope></dependency>
  </dependencies>

  <build>
    <finalName>job</finalName>
    <plugins>
      <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.16.0</version></plugin>
      <plugin><artifactId>maven-jar-plugin</artifactId><version>3.5.1</version></plugin>
      <plugin><artifactId>maven-resources-plugin</artifactId><version>3.5.0</version></plugin>
      <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.6.1</version></plugin>
    </plugins>
  </build>
</project>
