package dev.javelin.spark.internal.hadoop;

import dev.javelin.format.error.InvalidInputException;
import java.util.Collection;
import java.util.regex.Pattern;

/**
 * Keeps credentials out of locations, options and table properties, all of which end up in plans,
 * logs or manifests. No refusal repeats the secret.
 */
public final class Credentials {
  /** A secret key may hold a slash, so only a port tells {@code host:8020/a@b} from a password. */
  private static final Pattern IN_LOCATION =
      Pattern.compile(
          "(?i)^[^/]+://[^/@\\[:]*:(?!\\d{1,5}(/|$))[^@]*@"
              + "|^s3[an]?://[^/]*@"
              + "|^[^/]+://[^?]*\\?(.*&)?"
              + "[\\w.-]*(sig|signature|credential|secret|token|password|key|key_?id)=");

  /** Hadoop's settings of object stores, and the names of reference Lance's storage options. */
  private static final Pattern KEY =
      Pattern.compile(
          "(?i)(^|\\.)fs\\.(s3[an]?|azure|gs)\\.|(^|[._-])("
              + "access[._-]?key([._-]?id)?|secret[._-]?(access[._-]?)?key|account[._-]?key"
              + "|(session|bearer|sas|aws|storage)[._-]?token|sas[._-]?key|client[._-]?secret)$");

  private Credentials() {}

  static void refuseInLocation(String location) {
    if (IN_LOCATION.matcher(location).find()) {
      throw new InvalidInputException(
          "A location must not hold credentials. Put them in the Hadoop configuration.");
    }
  }

  /** Takes the keys of options or of table properties. */
  public static void refuseAmong(Collection<String> keys) {
    for (String key : keys) {
      if (KEY.matcher(key).find()) {
        throw new InvalidInputException(
            ("'%s' cannot be an option or a table property, where others could see it. A store's settings"
                    + " and credentials go in the Hadoop configuration: on the session, or as spark.hadoop.%s.")
                .formatted(key, key.startsWith("fs.") ? key : "fs.s3a.*"));
      }
    }
  }
}
