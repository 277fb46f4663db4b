<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.freshet</groupId>
    <artifactId>freshet-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>freshet-cli</artifactId>
  <description>The freshet command</description>

  <properties>
    <bundle.phase>package</bundle.phase>
    <bundle.directory>${project.build.directory}/lib</bundle.directory>
  </properties>

  <dependencies>
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-examples</artifactId></dependency>
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-jdbc</artifactId></dependency>
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-protobuf</artifactId></dependency>
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-status</artifactId></dependency>
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-testkit</artifactId></dependency>
    <dependency><groupId>commons-io</groupId><artifactId>commons-io</artifactId><version>2.22.0</version></dependency>
    <dependency><groupId>info.picocli</groupId><artifactId>picocli</artifactId></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><scope>runtime</scope></dependency>
    <!-- ClassPath adds it to a run that needs it. -->
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-broker</artifactId><scope>provided</scope></dependency>
    <!-- ClassPath adds it to a job that brings none of its own. -->
    <dependency><groupId>com.google.protobuf</groupId><artifactId>protobuf-java</artifactId><scope>provided</scope></dependency>

    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-fixtures</artifactId><scope>test</scope></dependency>
    <dependency><groupId>com.tngtech.archunit</groupId><artifactId>archunit</artifactId><version>1.5.1</version><scope>test</scope></dependency>
    <dependency><groupId>com.fasterxml.jackson.dataformat</groupId><artifactId>jackson-dataformat-yaml</artifactId><scope>test</scope></dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifest>
              <mainClass>dev.freshet.cli.Main</mainClass>
              <addClasspath>true</addClasspath>
              <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
            </manifest>
            <manifestEntries>
              <Launcher-Agent-Class>dev.freshet.cli.ClassPath</Launcher-Agent-Class>
              <Enable-Native-Access>ALL-UNNAMED</Enable-Native-Access>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>bundle-fallback</id>
            <phase>package</phase>
            <goals><goal>copy</goal></goals>
            <configuration>
              <artifactItems>
                <artifactItem><groupId>com.google.protobuf</groupId><artifactId>protobuf-java</artifactId></artifactItem>
              </artifactItems>
              <outputDirectory>${bundle.directory}/fallback</outputDirectory>
              <stripVersion>true</stripVersion>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <!-- Tests named *IT run the packaged command. -->
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <version>3.6.1</version>
        <configuration>
          <!-- Failsafe itself does not heed -DskipTests. -->
          <skipTests>${skipTests}</skipTests>
          <argLine>-Xmx1g -XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine>
          <systemPropertyVariables>
            <junit.jupiter.execution.timeout.default>5m</junit.jupiter.execution.timeout.default>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution><goals><goal>integration-test</goal><goal>verify</goal></goals></execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
