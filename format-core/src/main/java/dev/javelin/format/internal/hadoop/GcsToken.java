package dev.javelin.format.internal.hadoop;

import com.google.cloud.hadoop.util.AccessTokenProvider;
import java.time.Duration;
import java.time.Instant;
import org.apache.hadoop.conf.Configured;

/**
 * Hands a bearer token to Google's connector, which has no setting for one. Only that connector
 * loads this class. A renewed token gets a new client, so this one never changes.
 */
public final class GcsToken extends Configured implements AccessTokenProvider {
  @Override
  public AccessToken getAccessToken() {
    return new AccessToken(
        getConf().getRaw(Route.BEARER_TOKEN), Instant.now().plus(Duration.ofHours(1)));
  }

  @Override
  public void refresh() {}
}
