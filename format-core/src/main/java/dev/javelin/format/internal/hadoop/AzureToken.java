package dev.javelin.format.internal.hadoop;

import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.azurebfs.extensions.CustomTokenProviderAdaptee;

/** What {@link GcsToken} is to Google's connector, this is to ABFS. */
public final class AzureToken implements CustomTokenProviderAdaptee {
  private String token = "";

  @Override
  public void initialize(Configuration settings, String account) {
    token = settings.getRaw(Route.BEARER_TOKEN);
  }

  @Override
  public String getAccessToken() {
    return token;
  }

  @Override
  public Date getExpiryTime() {
    return Date.from(Instant.now().plus(Duration.ofHours(1)));
  }
}
