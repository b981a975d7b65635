<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.hotline</groupId>
    <artifactId>hotline</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>hotline-host</artifactId>
  <description>Runs perf and follows live processes.</description>

  <dependencies>
    <dependency>
      <groupId>dev.hotline</groupId>
      <artifactId>hotline-perf</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.hotline</groupId>
      <artifactId>hotline-testkit</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.hotline</groupId>
      <artifactId>hotline-resolver</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.hotline</groupId>
      <artifactId>hotline-store-profile</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
