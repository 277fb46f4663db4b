<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.freshet</groupId>
    <artifactId>freshet-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../pom.xml</relativePath>
  </parent>
  <artifactId>freshet-examples</artifactId>
  <description>Example jobs</description>

  <dependencies>
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-kafka</artifactId></dependency>
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-avro</artifactId></dependency>
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-json</artifactId></dependency>
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-files</artifactId></dependency>
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-testkit</artifactId><scope>test</scope></dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- The starter project is outside the reactor, but under its static checks. -->
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-testCompile</id>
            <configuration>
              <compileSourceRoots>
                <root>${project.build.testSourceDirectory}</root>
                <root>${project.basedir}/../starter/src/main/java</root>
                <root>${project.basedir}/../starter/src/test/java</root>
              </compileSourceRoots>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
