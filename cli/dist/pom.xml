<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.freshet</groupId>
    <artifactId>freshet-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>freshet-dist</artifactId>
  <packaging>pom</packaging>
  <description>The archive that needs only a JDK</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <!-- These only order the build. -->
  <dependencies>
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-cli</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-broker</artifactId></dependency>
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-rocksdb</artifactId></dependency>
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-s3</artifactId></dependency>
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-spark</artifactId></dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <version>3.8.0</version>
        <configuration>
          <descriptors><descriptor>archive.xml</descriptor></descriptors>
          <finalName>freshet-${project.version}</finalName>
          <appendAssemblyId>false</appendAssemblyId>
          <attach>false</attach>
          <outputDirectory>${project.basedir}/../../target</outputDirectory>
          <tarLongFileMode>posix</tarLongFileMode>
        </configuration>
        <executions>
          <execution><phase>package</phase><goals><goal>single</goal></goals></execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
