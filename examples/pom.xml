<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.javelin</groupId>
    <artifactId>javelin-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>javelin-examples</artifactId>
  <name>Javelin examples</name>
  <description>Short programs that use only the public API.</description>

  <dependencies>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.javelin</groupId>
      <artifactId>javelin-spark</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.trino.tpch</groupId>
      <artifactId>tpch</artifactId>
    </dependency>
  </dependencies>
</project>
