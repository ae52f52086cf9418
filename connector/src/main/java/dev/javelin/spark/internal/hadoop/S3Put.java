package dev.javelin.spark.internal.hadoop;

import dev.javelin.format.error.UnsupportedFeatureException;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * A put with {@code If-None-Match: *} through S3A's own client. It goes by reflection, because S3A
 * and the AWS SDK are the user's jars and may be in another class loader.
 */
final class S3Put {
  private static final String SDK = "software.amazon.awssdk.";
  private static final int PRECONDITION_FAILED = 412;

  private final ClassLoader loader;

  private S3Put(ClassLoader loader) {
    this.loader = loader;
  }

  static boolean appliesTo(FileSystem files) {
    return Arrays.stream(files.getClass().getMethods())
        .anyMatch(method -> method.getName().equals("getS3AInternals"));
  }

  /** Refuses the settings that a direct put would not honour. */
  static void checkSettings(FileSystem files, Path root) {
    Configuration settings = files.getConf();
    if (!settings.getBoolean("fs.s3a.create.conditional.enabled", true)) {
      throw new UnsupportedFeatureException(
          "Cannot commit to %s without conditional writes. Set fs.s3a.create.conditional.enabled to true."
              .formatted(root));
    }
    for (String key :
        List.of("fs.s3a.encryption.algorithm", "fs.s3a.server-side-encryption-algorithm")) {
      if (!settings.getTrimmed(key, "").isEmpty()) {
        throw new UnsupportedFeatureException(
            ("Cannot commit to %s with %s on this Hadoop. Use the bucket's default encryption, or"
                    + " Hadoop 3.4.2 or later.")
                .formatted(root, key));
      }
    }
  }

  static boolean ifAbsent(FileSystem files, Path path, byte[] content) throws IOException {
    S3Put sdk = new S3Put(files.getClass().getClassLoader());
    try {
      return sdk.put(files, path.toUri(), content);
    } catch (InvocationTargetException e) {
      throw new IOException(String.valueOf(e.getCause()), e.getCause());
    } catch (ReflectiveOperationException e) {
      throw new IOException("this S3A has no usable client for a conditional write", e);
    }
  }

  private boolean put(FileSystem files, URI uri, byte[] content)
      throws ReflectiveOperationException {
    Object internals = files.getClass().getMethod("getS3AInternals").invoke(files);
    Object client =
        loader
            .loadClass("org.apache.hadoop.fs.s3a.S3AInternals")
            .getMethod("getAmazonS3Client", String.class)
            .invoke(internals, "Lance commit");
    Class<?> bodyType = type("core.sync.RequestBody");
    Object body = bodyType.getMethod("fromBytes", byte[].class).invoke(null, (Object) content);
    Method put =
        type("services.s3.S3Client")
            .getMethod("putObject", type("services.s3.model.PutObjectRequest"), bodyType);
    try {
      put.invoke(client, request(uri), body);
      return true;
    } catch (InvocationTargetException e) {
      Class<?> refusal = type("core.exception.SdkServiceException");
      if (refusal.isInstance(e.getCause())
          && refusal.getMethod("statusCode").invoke(e.getCause()).equals(PRECONDITION_FAILED)) {
        return false;
      }
      throw e;
    }
  }

  private Object request(URI uri) throws ReflectiveOperationException {
    Class<?> headersType = type("awscore.AwsRequestOverrideConfiguration");
    Class<?> headersBuilder = type("awscore.AwsRequestOverrideConfiguration$Builder");
    Object headers = headersType.getMethod("builder").invoke(null);
    headersBuilder
        .getMethod("putHeader", String.class, String.class)
        .invoke(headers, "If-None-Match", "*");

    Class<?> builder = type("services.s3.model.PutObjectRequest$Builder");
    Object request = type("services.s3.model.PutObjectRequest").getMethod("builder").invoke(null);
    builder.getMethod("bucket", String.class).invoke(request, uri.getAuthority());
    builder.getMethod("key", String.class).invoke(request, uri.getPath().substring(1));
    builder
        .getMethod("overrideConfiguration", headersType)
        .invoke(request, headersBuilder.getMethod("build").invoke(headers));
    return builder.getMethod("build").invoke(request);
  }

  private Class<?> type(String name) throws ClassNotFoundException {
    return loader.loadClass(SDK + name);
  }
}
