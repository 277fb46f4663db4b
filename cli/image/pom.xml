<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.freshet</groupId>
    <artifactId>freshet-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>freshet-image</artifactId>
  <description>The container image: the command and those of the modules for S3, RocksDB and Spark that are built, with no broker</description>

  <properties>
    <image>freshet:${project.version}</image>
    <!-- A JDK, since a job may come as source. -->
    <image.base>eclipse-temurin:17-jdk</image.base>
    <!-- "buildTar" writes target/jib-image.tar; "build" pushes to the image's registry. -->
    <image.goal>buildTar</image.goal>
    <root>${project.basedir}/../..</root>
    <maven.deploy.skip>true</maven.deploy.skip>
  </properties>

  <dependencies>
    <!-- Provided, or Jib would add a second copy of each jar. -->
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-cli</artifactId><version>${project.version}</version><scope>provided</scope></dependency>
  </dependencies>

  <build>
    <!-- Jib refuses a module that has no output of its own. -->
    <resources><resource><directory>${project.basedir}</directory><includes><include>pom.xml</include></includes></resource></resources>
    <plugins>
      <!-- So no jar of an earlier version stays. -->
      <plugin>
        <artifactId>maven-clean-plugin</artifactId>
        <executions>
          <execution><phase>initialize</phase><goals><goal>clean</goal></goals></execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <executions>
          <execution>
            <phase>prepare-package</phase>
            <goals><goal>copy-resources</goal></goals>
            <configuration>
              <outputDirectory>${project.build.directory}/freshet</outputDirectory>
              <resources>
                <resource><directory>${root}</directory><includes><include>freshet</include></includes><targetPath>bin</targetPath></resource>
                <resource><directory>${root}/cli/app/target/lib</directory><targetPath>lib</targetPath></resource>
                <resource><directory>${root}/checkpoint/s3/target/module</directory><targetPath>lib/checkpoint/s3</targetPath></resource>
                <resource><directory>${root}/processor/rocksdb/target/module</directory><targetPath>lib/processor/rocksdb</targetPath></resource>
                <resource><directory>${root}/processor/spark/target/module</directory><targetPath>lib/processor/spark</targetPath></resource>
              </resources>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>com.google.cloud.tools</groupId>
        <artifactId>jib-maven-plugin</artifactId>
        <version>3.5.2</version>
        <configuration>
          <from><image>${image.base}</image></from>
          <to><image>${image}</image></to>
          <container>
            <entrypoint>/opt/freshet/bin/freshet</entrypoint>
            <user>10001:10001</user>
            <ports><port>9464</port></ports>
          </container>
          <extraDirectories>
            <paths><path><from>${project.build.directory}/freshet</from><into>/opt/freshet</into></path></paths>
            <permissions><permission><file>/opt/freshet/bin/freshet</file><mode>755</mode></permission></permissions>
          </extraDirectories>
        </configuration>
        <executions>
          <execution><phase>package</phase><goals><goal>${image.goal}</goal></goals></execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
