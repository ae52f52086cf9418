<?xml version="1.0"?>
<!-- A client that a test's settings fail to reach gets a closed port on loopback, and no chain of
     credentials. -->
<configuration>
  <property><name>fs.s3a.endpoint</name><value>http://127.0.0.1:1</value></property>
  <property><name>fs.s3a.endpoint.region</name><value>us-east-1</value></property>
  <property><name>fs.s3a.path.style.access</name><value>true</value></property>
  <property>
    <name>fs.s3a.aws.credentials.provider</name>
    <value>org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider</value>
  </property>
  <property><name>fs.azure.abfs.endpoint</name><value>127.0.0.1:1</value></property>
  <property><name>fs.azure.io.retry.max.retries</name><value>1</value></property>
  <property><name>fs.gs.storage.root.url</name><value>http://127.0.0.1:1/</value></property>
  <property><name>fs.gs.auth.type</name><value>UNAUTHENTICATED</value></property>
  <property><name>fs.gs.client.type</name><value>HTTP_API_CLIENT</value></property>
  <property><name>fs.gs.grpc.enable</name><value>false</value></property>
  <property><name>fs.gs.hierarchical.namespace.folders.enable</name><value>false</value></property>
  <property><name>fs.gs.http.max.retry</name><value>1</value></property>
  <property><name>fs.gs.metrics.sink</name><value>NONE</value></property>
  <property>
    <name>fs.gs.hierarchical.namespace.folders.optimization.enable</name>
    <value>false</value>
  </property>
</configuration>
