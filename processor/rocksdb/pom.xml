<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.freshet</groupId>
    <artifactId>freshet-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>freshet-rocksdb</artifactId>
  <description>State larger than the heap</description>

  <properties>
    <bundle.phase>package</bundle.phase>
  </properties>

  <dependencies>
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-core</artifactId></dependency>
    <dependency><groupId>org.rocksdb</groupId><artifactId>rocksdbjni</artifactId><version>11.8.1</version></dependency>
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-testkit</artifactId><scope>test</scope></dependency>
    <!-- Libraries whose classes the tests keep in state. -->
    <dependency><groupId>com.google.guava</groupId><artifactId>guava</artifactId><version>33.7.2-jre</version><scope>test</scope></dependency>
    <dependency><groupId>com.google.protobuf</groupId><artifactId>protobuf-java</artifactId><version>4.36.2</version><scope>test</scope></dependency>
    <dependency><groupId>org.scala-lang</groupId><artifactId>scala-library</artifactId><version>2.13.18</version><scope>test</scope></dependency>
    <dependency><groupId>org.duckdb</groupId><artifactId>duckdb_jdbc</artifactId></dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- Runs the tests of other modules again, on this store. -->
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <id>operators</id>
            <goals><goal>test</goal></goals>
            <configuration>
              <testClassesDirectory>${project.basedir}/../testkit/target/test-classes</testClassesDirectory>
              <includes><include>**/*PropertyTest</include><include>**/StateFunctionTest</include><include>**/QueryTest</include></includes>
              <systemPropertyVariables>
                <freshet.settings>state.store=rocksdb</freshet.settings>
                <freshet.seeds>1</freshet.seeds>
                <table.chains>4</table.chains>
              </systemPropertyVariables>
            </configuration>
          </execution>
          <execution>
            <id>simulation</id>
            <goals><goal>test</goal></goals>
            <configuration>
              <testClassesDirectory>${project.basedir}/../core/target/test-classes</testClassesDirectory>
              <includes><include>**/SimulationTest</include></includes>
              <systemPropertyVariables>
                <simulation.set.state.store>rocksdb</simulation.set.state.store>
                <simulation.seeds>20</simulation.seeds>
              </systemPropertyVariables>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
