<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.javelin</groupId>
    <artifactId>javelin-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>javelin-examples</artifactId>
  <name>Javelin examples</name>
  <description>Short programs that use only the public API.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
  </properties>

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

  <profiles>
    <!-- mvn -q -Pquickstart package [-Dparquet=<file or folder>] [-Dtable=<new folder>] [-Dexample=<class>] -->
    <profile>
      <id>quickstart</id>
      <properties>
        <example>Quickstart</example>
        <parquet/>
        <table/>
      </properties>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <version>3.6.2</version>
            <executions>
              <execution>
                <phase>package</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <executable>${java.home}/bin/java</executable>
                  <workingDirectory>${session.executionRootDirectory}</workingDirectory>
                  <arguments>
                    <argument>-Xmx2g</argument>
                    <argument>@${maven.multiModuleProjectDirectory}/config/jvm.flags</argument>
                    <argument>-cp</argument>
                    <classpath/>
                    <argument>dev.javelin.examples.${example}</argument>
                    <argument>--parquet=${parquet}</argument>
                    <argument>--table=${table}</argument>
                  </arguments>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
