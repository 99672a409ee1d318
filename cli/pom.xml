<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.tidemark</groupId>
    <artifactId>tidemark-parent</artifactId>
    <version>0.4.0</version>
  </parent>

  <artifactId>tidemark-cli</artifactId>
  <name>Tidemark command line</name>
  <description>The tidemark command.</description>

  <dependencies>
    <dependency>
      <groupId>dev.tidemark</groupId>
      <artifactId>tidemark-application</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>4.7.7</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Kept from the launcher's build, which must not fetch the engines for generate or check. -->
    <profile>
      <id>full</id>
      <activation>
        <property>
          <name>!tidemark.launcher</name>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>dev.tidemark</groupId>
          <artifactId>tidemark-warehouse</artifactId>
          <scope>test</scope>
        </dependency>
        <dependency>
          <groupId>dev.tidemark</groupId>
          <artifactId>tidemark-test-server</artifactId>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
