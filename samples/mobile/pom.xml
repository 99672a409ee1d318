<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.tidemark.samples</groupId>
  <artifactId>mobile</artifactId>
  <version>0.4.0</version>
  <packaging>pom</packaging>

  <build>
    <plugins>
      <plugin>
        <groupId>dev.tidemark</groupId>
        <artifactId>tidemark-maven-plugin</artifactId>
        <version>0.4.0</version>
        <configuration>
          <skipUnsupported>true</skipUnsupported>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>check</goal>
              <goal>test</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
