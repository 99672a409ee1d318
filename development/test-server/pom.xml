<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.tidemark</groupId>
    <artifactId>tidemark-parent</artifactId>
    <version>0.4.0</version>
    <relativePath>../..</relativePath>
  </parent>

  <artifactId>tidemark-test-server</artifactId>
  <name>Tidemark test server</name>
  <description>A loopback stand-in for BigQuery's REST API, for Tidemark's own tests and benchmark.</description>

  <dependencies>
    <dependency>
      <groupId>dev.tidemark</groupId>
      <artifactId>tidemark-application</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.tidemark</groupId>
      <artifactId>tidemark-sandbox</artifactId>
    </dependency>
  </dependencies>
</project>
