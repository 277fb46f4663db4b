<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.freshet</groupId>
    <artifactId>freshet-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>freshet-files</artifactId>
  <description>CSV reference tables</description>

  <properties>
    <api.phase>verify</api.phase>
  </properties>

  <dependencies>
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-core</artifactId></dependency>
    <dependency><groupId>org.apache.commons</groupId><artifactId>commons-csv</artifactId><version>1.14.1</version></dependency>

    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-fixtures</artifactId><scope>test</scope></dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <!-- A small heap, in which a decoder that believes a corrupt length fails its tests. -->
        <configuration><argLine>-Xmx256m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine></configuration>
      </plugin>
    </plugins>
  </build>
</project>
