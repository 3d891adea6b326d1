<?xml version="1.0" encoding="UTF-8"?>
<!-- A profile for each engine, since their dependencies do not go together. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>caseloom</groupId>
  <artifactId>engine-tests</artifactId>
  <version>1</version>
  <!-- One of Drools' dependencies asks for a range of older versions. -->
  <dependencyManagement>
    <dependencies>
      <dependency><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-core</artifactId><version>2.21.1</version></dependency>
      <dependency><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-annotations</artifactId><version>2.21</version></dependency>
    </dependencies>
  </dependencyManagement>
  <dependencies>
    <dependency><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-databind</artifactId><version>2.21.1</version></dependency>
    <dependency><groupId>com.h2database</groupId><artifactId>h2</artifactId><version>2.3.232</version></dependency>
  </dependencies>
  <profiles>
    <profile>
      <id>Camunda7</id>
      <dependencies>
        <dependency><groupId>org.camunda.bpm</groupId><artifactId>camunda-engine</artifactId><version>7.24.0</version></dependency>
      </dependencies>
    </profile>
    <profile>
      <id>Camunda8</id>
      <dependencies>
        <dependency><groupId>org.camunda.bpm.extension.dmn.scala</groupId><artifactId>dmn-engine</artifactId><version>1.12.2</version></dependency>
      </dependencies>
    </profile>
    <profile>
      <id>Flowable</id>
      <dependencies>
        <dependency><groupId>org.flowable</groupId><artifactId>flowable-engine</artifactId><version>7.2.0</version></dependency>
        <dependency><groupId>org.flowable</groupId><artifactId>flowable-dmn-engine-configurator</artifactId><version>7.2.0</version></dependency>
      </dependencies>
    </profile>
    <profile>
      <id>Drools</id>
      <dependencies>
        <dependency><groupId>org.kie</groupId><artifactId>kie-dmn-core</artifactId><version>10.2.0</version></dependency>
        <dependency><groupId>org.kie</groupId><artifactId>kie-dmn-validation</artifactId><version>10.2.0</version></dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
