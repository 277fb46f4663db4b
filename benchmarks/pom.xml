<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.freshet</groupId>
    <artifactId>freshet-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>freshet-benchmarks</artifactId>
  <description>Formats and checks the single-file benchmarks, which java runs from source</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <dependencies>
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-examples</artifactId></dependency>
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-jdbc</artifactId></dependency>
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-testkit</artifactId></dependency>
  </dependencies>

  <build>
    <testSourceDirectory>.</testSourceDirectory>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration><testIncludes><include>*.java</include></testIncludes></configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration><skipIfEmpty>true</skipIfEmpty></configuration>
      </plugin>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <configuration>
          <java><includes><include>*.java</include><include>yardstick/*/src/**/*.java</include></includes></java>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
