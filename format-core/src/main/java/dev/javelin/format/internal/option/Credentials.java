package dev.javelin.format.internal.option;

import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.InvalidOptionException;
import dev.javelin.format.internal.util.Spelling;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Keeps credentials out of locations, options, properties and metadata, all of which end up in
 * plans, logs or manifests. No refusal repeats the secret.
 */
public final class Credentials {
  /** A secret key may hold a slash, so only a port tells {@code host:8020/a@b} from a password. */
  private static final Pattern IN_LOCATION =
      Pattern.compile(
          "(?i)^[^/]+://[^/@\\[:]*:(?!\\d{1,5}(/|$))[^@]*@"
              + "|^s3[an]?://[^/]*@"
              + "|^[^/]+://[^?]*\\?(.*&)?"
              + "[\\w.-]*(sig|signature|credential|secret|token|password|key|key_?id)=");

  /** Narrower than in a location, since a value may be a link such as {@code …?key=colour}. */
  private static final Pattern IN_VALUE =
      Pattern.compile(
          "(?i)^[\\w:+.-]+://[^/@\\[:\\s]*:(?!\\d{1,5}(/|$))[^@\\s]+@"
              + "|[?&;](sig|x-(amz|goog)-signature|password|pwd|accountkey|access_token|api_?key)="
              + "|^-----BEGIN [A-Z ]*PRIVATE KEY");

  private static final Pattern STORE_SETTING =
      Pattern.compile("(?i)(^|\\.)fs\\.(s3[an]?|azure|gs)\\.");

  /**
   * How the name of a secret ends, without its separators. Keys and tokens go by their kind, since
   * {@code primary_key} and a tokenizer's {@code pad_token} are no secrets.
   */
  private static final Pattern SECRET_NAME =
      Pattern.compile(
          """
          ( password | passwd | passphrase | secret | credentials? | authorization
          | connectionstring | accesskeyid | keybase64
          | (access|account|api|app|auth|encryption|master|private|sas|secret|shared|signing)key
          | ( access|api|auth|aws|azure|bearer|databricks|gcp|github|gitlab|google|hf|hub
            | huggingface|identity|private|refresh|sas|secret|security|session|slack|storage|vault
            )token
          | ^(token|pwd)
          )$
          """,
          Pattern.COMMENTS);

  /** Such a value marks a column as secret, and is none itself. */
  private static final Pattern NO_SECRET = Pattern.compile("(?i)\\s*(true|false)?\\s*");

  private Credentials() {}

  public static void refuseInLocation(String location) {
    if (IN_LOCATION.matcher(location).find()) {
      throw new InvalidInputException(
          "A location must not hold credentials. Give them as storage options, or in the Hadoop configuration.");
    }
  }

  /** Takes options, the properties of a table or a namespace, or metadata. */
  public static void refuseAmong(Map<String, String> entries) {
    entries.forEach(
        (key, value) -> {
          if (STORE_SETTING.matcher(key).find() || (value != null && isSecret(key, value))) {
            throw new InvalidOptionException(
                key,
                ("'%s' cannot be an option, a property or metadata, where others could see its value. A"
                        + " store's settings and credentials go to a catalog as storage.*, or in the Hadoop"
                        + " configuration. If it is no credential, give it another name.")
                    .formatted(key));
          }
        });
  }

  private static boolean isSecret(String key, String value) {
    String lastPart = key.substring(key.lastIndexOf('.') + 1);
    boolean named =
        SECRET_NAME.matcher(Spelling.fold(key)).find()
            || SECRET_NAME.matcher(Spelling.fold(lastPart)).find();
    return named ? !NO_SECRET.matcher(value).matches() : IN_VALUE.matcher(value).find();
  }
}
