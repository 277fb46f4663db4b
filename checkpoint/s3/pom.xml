<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.freshet</groupId>
    <artifactId>freshet-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>freshet-s3</artifactId>
  <description>Checkpoints on S3</description>

  <properties>
    <aws.version>2.59.7</aws.version>
    <bundle.phase>package</bundle.phase>
  </properties>

  <dependencies>
    <dependency><groupId>dev.freshet</groupId><artifactId>freshet-checkpoint</artifactId></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-api</artifactId></dependency>
    <dependency><groupId>software.amazon.awssdk</groupId><artifactId>apache5-client</artifactId><version>${aws.version}</version></dependency>
    <dependency>
      <groupId>software.amazon.awssdk</groupId><artifactId>s3</artifactId><version>${aws.version}</version>
      <exclusions><exclusion><groupId>software.amazon.awssdk</groupId><artifactId>netty-nio-client</artifactId></exclusion></exclusions>
    </dependency>
    <!-- Without it the SDK passes over a Kubernetes service account's role. -->
    <dependency>
      <groupId>software.amazon.awssdk</groupId><artifactId>sts</artifactId><version>${aws.version}</version><scope>runtime</scope>
      <exclusions><exclusion><groupId>software.amazon.awssdk</groupId><artifactId>netty-nio-client</artifactId></exclusion></exclusions>
    </dependency>
    <!-- Without these it cannot use a profile of "aws sso login", or of "aws login". -->
    <dependency>
      <groupId>software.amazon.awssdk</groupId><artifactId>sso</artifactId><version>${aws.version}</version><scope>runtime</scope>
      <exclusions><exclusion><groupId>software.amazon.awssdk</groupId><artifactId>netty-nio-client</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>software.amazon.awssdk</groupId><artifactId>ssooidc</artifactId><version>${aws.version}</version><scope>runtime</scope>
      <exclusions><exclusion><groupId>software.amazon.awssdk</groupId><artifactId>netty-nio-client</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>software.amazon.awssdk</groupId><artifactId>signin</artifactId><version>${aws.version}</version><scope>runtime</scope>
      <exclusions><exclusion><groupId>software.amazon.awssdk</groupId><artifactId>netty-nio-client</artifactId></exclusion></exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <environmentVariables><AWS_EC2_METADATA_DISABLED>true</AWS_EC2_METADATA_DISABLED></environmentVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
