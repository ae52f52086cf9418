package dev.javelin.format.internal.hadoop;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URI;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * A put with {@code If-None-Match: *} through S3A's own client. It goes by reflection, because S3A
 * and the AWS SDK are the user's jars and may be in another class loader.
 */
final class S3Put {
  private static final String SDK = "software.amazon.awssdk.";
  private static final String OLD_SDK = "com.amazonaws.";
  private static final String S3A = "org.apache.hadoop.fs.s3a.";
  private static final int PRECONDITION_FAILED = 412;

  private final ClassLoader loader;

  private S3Put(ClassLoader loader) {
    this.loader = loader;
  }

  static boolean appliesTo(FileSystem files) {
    for (Class<?> type = files.getClass(); type != null; type = type.getSuperclass()) {
      if (type.getName().equals(S3A + "S3AFileSystem")) {
        return true;
      }
    }
    return false;
  }

  static boolean ifAbsent(FileSystem files, Path path, byte[] content) throws IOException {
    S3Put sdk = new S3Put(files.getClass().getClassLoader());
    try {
      return Stream.of(files.getClass().getMethods())
              .noneMatch(m -> m.getName().equals("getS3AInternals"))
          ? sdk.putWithOldSdk(files, path.toUri(), content)
          : sdk.put(files, path.toUri(), content);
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
            .loadClass(S3A + "S3AInternals")
            .getMethod("getAmazonS3Client", String.class)
            .invoke(internals, "Lance commit");
    Class<?> bodyType = type("core.sync.RequestBody");
    Object body = bodyType.getMethod("fromBytes", byte[].class).invoke(null, (Object) content);
    Method put =
        type("services.s3.S3Client")
            .getMethod("putObject", type("services.s3.model.PutObjectRequest"), bodyType);
    try {
      put.invoke(client, request(files, uri, content.length), body);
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

  /** S3A makes the request, so that it has the encryption, ACL and storage class of all others. */
  private Object request(FileSystem files, URI uri, long length)
      throws ReflectiveOperationException {
    Class<?> headersType = type("awscore.AwsRequestOverrideConfiguration");
    Class<?> headersBuilder = type("awscore.AwsRequestOverrideConfiguration$Builder");
    Object headers = headersType.getMethod("builder").invoke(null);
    headersBuilder
        .getMethod("putHeader", String.class, String.class)
        .invoke(headers, "If-None-Match", "*");

    Class<?> builder = type("services.s3.model.PutObjectRequest$Builder");
    Class<?> options = loader.loadClass(S3A + "impl.PutObjectOptions");
    Object request =
        loader
            .loadClass(S3A + "api.RequestFactory")
            .getMethod(
                "newPutObjectRequestBuilder", String.class, options, long.class, boolean.class)
            .invoke(
                files.getClass().getMethod("getRequestFactory").invoke(files),
                uri.getPath().substring(1),
                options.getMethod("keepingDirs").invoke(null),
                length,
                false);
    builder
        .getMethod("overrideConfiguration", headersType)
        .invoke(request, headersBuilder.getMethod("build").invoke(headers));
    return builder.getMethod("build").invoke(request);
  }

  /** Hadoop 3.3, which Spark 3.5 ships, has the first AWS SDK. */
  private boolean putWithOldSdk(FileSystem files, URI uri, byte[] content)
      throws ReflectiveOperationException {
    Object factory = files.getClass().getMethod("getRequestFactory").invoke(files);
    Class<?> factoryType = loader.loadClass(S3A + "api.RequestFactory");
    Class<?> requestType = loader.loadClass(OLD_SDK + "services.s3.model.PutObjectRequest");
    Method make =
        Stream.of(factoryType.getMethods())
            .filter(method -> method.getName().equals("newPutObjectRequest"))
            .filter(method -> List.of(method.getParameterTypes()).contains(InputStream.class))
            .findFirst()
            .orElseThrow(NoSuchMethodException::new);
    // From Hadoop 3.3.5 on, optional settings come before the stream.
    Object[] arguments = new Object[make.getParameterCount()];
    arguments[0] = uri.getPath().substring(1);
    arguments[1] =
        factoryType.getMethod("newObjectMetadata", long.class).invoke(factory, content.length);
    arguments[arguments.length - 1] = new ByteArrayInputStream(content);
    Object request = make.invoke(factory, arguments);
    requestType
        .getMethod("putCustomRequestHeader", String.class, String.class)
        .invoke(request, "If-None-Match", "*");
    // The public getter logs a warning at each call.
    Field clientField = loader.loadClass(S3A + "S3AFileSystem").getDeclaredField("s3");
    clientField.setAccessible(true);
    Object client = clientField.get(files);
    try {
      loader
          .loadClass(OLD_SDK + "services.s3.AmazonS3")
          .getMethod("putObject", requestType)
          .invoke(client, request);
      return true;
    } catch (InvocationTargetException e) {
      Class<?> refusal = loader.loadClass(OLD_SDK + "AmazonServiceException");
      if (refusal.isInstance(e.getCause())
          && refusal.getMethod("getStatusCode").invoke(e.getCause()).equals(PRECONDITION_FAILED)) {
        return false;
      }
      throw e;
    }
  }

  private Class<?> type(String name) throws ClassNotFoundException {
    return loader.loadClass(SDK + name);
  }
}
