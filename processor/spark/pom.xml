<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.freshet</groupId>
    <artifactId>freshet-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>freshet-spark</artifactId>
  <description>The same lineage on Apache Spark</description>

  <properties>
    <spark.version>4.3.0</spark.version>
    <bundle.phase>package</bundle.phase>
    <testkit>${project.basedir}/../testkit</testkit>
    <sample.every>23</sample.every>
  </properties>

  <dependencies>
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-core</artifactId></dependency>
    <dependency>
      <groupId>org.apache.spark</groupId><artifactId>spark-core_2.13</artifactId><version>${spark.version}</version>
      <exclusions>
        <!-- The program chooses the logging back end. -->
        <exclusion><groupId>org.apache.logging.log4j</groupId><artifactId>log4j-slf4j2-impl</artifactId></exclusion>
        <!-- Only Spark's servers use it, and it would hide the version that state.store=rocksdb brings. -->
        <exclusion><groupId>org.rocksdb</groupId><artifactId>rocksdbjni</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId><artifactId>spark-kubernetes_2.13</artifactId><version>${spark.version}</version><scope>runtime</scope>
      <exclusions><exclusion><groupId>org.apache.spark</groupId><artifactId>spark-core_2.13</artifactId></exclusion></exclusions>
    </dependency>
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-testkit</artifactId><scope>test</scope></dependency>
    <dependency><groupId>org.duckdb</groupId><artifactId>duckdb_jdbc</artifactId></dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <environmentVariables>
            <SPARK_LOCAL_IP>127.0.0.1</SPARK_LOCAL_IP>
            <SPARK_HOME>${project.build.directory}/spark-home</SPARK_HOME>
            <SPARK_SCALA_VERSION>2.13</SPARK_SCALA_VERSION>
          </environmentVariables>
        </configuration>
        <executions>
          <!-- The test kit's tests again, on this engine. See OnSpark. -->
          <execution>
            <id>operators</id>
            <goals><goal>test</goal></goals>
            <configuration>
              <workingDirectory>${testkit}</workingDirectory>
              <testClassesDirectory>${testkit}/target/test-classes</testClassesDirectory>
              <additionalClasspathElements><element>${project.build.testOutputDirectory}</element></additionalClasspathElements>
              <systemPropertyVariables>
                <junit.jupiter.extensions.autodetection.enabled>true</junit.jupiter.extensions.autodetection.enabled>
                <freshet.settings>engine=spark</freshet.settings>
                <spark.cases.engine>spark</spark.cases.engine>
                <spark.master>local[2]</spark.master>
                <sample.every>${sample.every}</sample.every>
              </systemPropertyVariables>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
