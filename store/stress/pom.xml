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
  <artifactId>hotline-store-stress</artifactId>
  <description>Races processes and threads on what they share, with jcstress.</description>

  <properties>
    <jcstress.version>0.16</jcstress.version>
    <stress.forks>2</stress.forks>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.hotline</groupId>
      <artifactId>hotline-resolver</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jcstress</groupId>
      <artifactId>jcstress-core</artifactId>
      <version>${jcstress.version}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <annotationProcessorPaths combine.children="append">
            <path>
              <groupId>org.openjdk.jcstress</groupId>
              <artifactId>jcstress-core</artifactId>
              <version>${jcstress.version}</version>
            </path>
          </annotationProcessorPaths>
        </configuration>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.5.0</version>
        <executions>
          <execution>
            <phase>verify</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>${java.home}/bin/java</executable>
              <workingDirectory>${project.build.directory}</workingDirectory>
              <!-- A round takes microseconds and not nanoseconds, hence the short strides. The forks inherit the JVM's flags. -->
              <commandlineArgs>"@${checkout}/deploy/jvm.options" -Xmx256m -Dorg.slf4j.simpleLogger.defaultLogLevel=error
                -cp %classpath org.openjdk.jcstress.Main -v -c 2 -af NONE -sc false -jvmArgs -XX:+UseG1GC
                -f ${stress.forks} -iters 5 -time 2000 -strideSize 16 -strideCount 4</commandlineArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
