package dev.javelin.spark.internal.namespace;

import dev.javelin.format.error.CommitConflictException;
import dev.javelin.format.error.InvalidInputException;
import dev.javelin.format.error.LanceException;
import dev.javelin.format.error.StorageException;
import dev.javelin.format.error.TableExistsException;
import dev.javelin.format.error.TableNotFoundException;
import dev.javelin.format.error.UnsupportedFeatureException;
import java.util.List;

/** A server's answer that it did not do what it was asked. Callers expect some kinds. */
final class RestRefusal extends Exception {
  private static final long serialVersionUID = 1L;

  enum Kind {
    UNSUPPORTED,
    MISSING,
    EXISTS,
    NOT_EMPTY,
    INVALID,
    CONFLICT,
    DENIED,
    UNAUTHENTICATED,
    THROTTLED,
    UNAVAILABLE,
    FAILED;

    /**
     * The protocol's code decides. Proxies send none, and early servers repeat the status there.
     *
     * @param json whether the answer is a JSON object, which that for an unknown route is not
     */
    static Kind of(int code, int status, boolean json) {
      return switch (code) {
        case 0 -> UNSUPPORTED;
        case 1, 4 -> MISSING;
        case 2, 5 -> EXISTS;
        case 3 -> NOT_EMPTY;
        case 13, 19, 20 -> INVALID;
        case 14 -> CONFLICT;
        case 15 -> DENIED;
        case 16 -> UNAUTHENTICATED;
        case 17 -> UNAVAILABLE;
        case 18 -> FAILED;
        case 21 -> THROTTLED;
        default -> ofStatus(status, json);
      };
    }

    private static Kind ofStatus(int status, boolean json) {
      return switch (status) {
        case 401 -> UNAUTHENTICATED;
        case 403 -> DENIED;
        case 404 -> json ? MISSING : UNSUPPORTED;
        case 405, 406, 501 -> UNSUPPORTED;
        case 409 -> EXISTS;
        case 429 -> THROTTLED;
        case 408, 502, 503, 504 -> UNAVAILABLE;
        default -> status >= 500 ? FAILED : INVALID;
      };
    }
  }

  private final Kind kind;

  RestRefusal(Kind kind, String message) {
    super(message);
    this.kind = kind;
  }

  boolean is(Kind... kinds) {
    return List.of(kinds).contains(kind);
  }

  /** The error for a user. */
  LanceException unexpected() {
    String message = String.valueOf(getMessage());
    return switch (kind) {
      case UNSUPPORTED ->
          new UnsupportedFeatureException(
              message + " The server lacks this operation, or the catalog's uri is wrong.");
      case MISSING -> new TableNotFoundException(message);
      case EXISTS -> new TableExistsException(message);
      case NOT_EMPTY, INVALID -> new InvalidInputException(message);
      case CONFLICT -> new CommitConflictException(message, "Run the statement again.", null);
      case DENIED, UNAUTHENTICATED ->
          new StorageException(message + " Check the catalog's headers.*, and what they permit.");
      case THROTTLED, UNAVAILABLE, FAILED -> new StorageException(message);
    };
  }
}
