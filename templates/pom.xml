<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.tidemark</groupId>
    <artifactId>tidemark-parent</artifactId>
    <version>0.4.0</version>
  </parent>

  <artifactId>tidemark-templates</artifactId>
  <name>Tidemark templates</name>
  <description>Statement templates, vendor presets, JSON Schemas and the starter project.</description>
</project>
