package dev.javelin.format.internal.hadoop;

import dev.javelin.format.internal.util.Spelling;
import java.util.Arrays;
import java.util.List;

/**
 * Reference Lance's storage options, each with all its names. Of two names that are both given the
 * earlier wins, so one that several clouds share comes last.
 */
enum StoreKey {
  S3_ACCESS_KEY(true, "aws_access_key_id access_key_id"),
  S3_SECRET_KEY(true, "aws_secret_access_key secret_access_key"),
  S3_SESSION_TOKEN(true, "aws_session_token aws_token session_token token"),
  S3_ANONYMOUS(true, "aws_skip_signature skip_signature"),
  S3_REGION(false, "aws_region region aws_default_region default_region"),
  S3_ENDPOINT(false, "aws_endpoint aws_endpoint_url endpoint_url endpoint"),
  S3_VIRTUAL_HOSTED(false, "aws_virtual_hosted_style_request virtual_hosted_style_request"),
  S3_REQUESTER_PAYS(false, "aws_request_payer request_payer"),
  S3_ENCRYPTION(false, "aws_server_side_encryption server_side_encryption"),
  S3_KMS_KEY(false, "aws_sse_kms_key_id sse_kms_key_id"),
  S3_CUSTOMER_KEY(false, "aws_sse_customer_key_base64 sse_customer_key_base64"),

  AZURE_ACCOUNT(false, "azure_storage_account_name account_name"),
  AZURE_KEY(
      true,
      "azure_storage_account_key azure_storage_access_key azure_storage_master_key account_key"
          + " access_key master_key"),
  AZURE_SAS(true, "azure_storage_sas_token azure_storage_sas_key sas_token sas_key"),
  AZURE_BEARER(true, "azure_storage_token bearer_token token"),
  AZURE_CLIENT(true, "azure_storage_client_id azure_client_id client_id"),
  AZURE_CLIENT_SECRET(true, "azure_storage_client_secret azure_client_secret client_secret"),
  AZURE_TOKEN_FILE(true, "azure_federated_token_file federated_token_file"),
  AZURE_TENANT(
      false,
      "azure_storage_tenant_id azure_storage_authority_id azure_tenant_id azure_authority_id"
          + " tenant_id authority_id"),
  AZURE_AUTHORITY(false, "azure_storage_authority_host azure_authority_host authority_host"),
  AZURE_ENDPOINT(false, "azure_storage_endpoint azure_endpoint endpoint"),
  AZURE_EMULATOR(false, "azure_storage_use_emulator use_emulator"),

  GCS_KEY_FILE(
      true,
      "google_service_account google_service_account_path google_application_credentials"
          + " service_account service_account_path application_credentials"),
  GCS_KEY(true, "google_service_account_key service_account_key"),
  GCS_BEARER(true, "google_storage_token"),
  GCS_ANONYMOUS(true, "google_skip_signature skip_signature"),
  GCS_ENDPOINT(false, "google_base_url base_url endpoint"),

  ALLOW_HTTP(false, "aws_allow_http azure_allow_http allow_http");

  /** These tune reference Lance's own client, and choose neither a place nor an identity. */
  static final List<String> IGNORED =
      List.of(
          "timeout",
          "connect_timeout",
          "request_timeout",
          "client_max_retries",
          "client_retry_timeout",
          "download_retry_count",
          "pool_idle_timeout",
          "pool_max_idle_per_host",
          "http1_only",
          "user_agent",
          "use_opendal",
          "aws_conditional_put",
          "conditional_put",
          "aws_unsigned_payload",
          "unsigned_payload",
          "aws_s3_express",
          "s3_express",
          "expires_at_millis",
          "refresh_offset_millis");

  static final List<String> NAMES =
      Arrays.stream(values()).flatMap(key -> key.names().stream()).distinct().toList();

  private final boolean credential;
  private final String names;

  StoreKey(boolean credential, String names) {
    this.credential = credential;
    this.names = names;
  }

  static boolean isName(String name) {
    return Spelling.isAmong(name, NAMES);
  }

  /** Whether it says who the client is. */
  boolean isCredential() {
    return credential;
  }

  List<String> names() {
    return List.of(names.split(" "));
  }

  @Override
  public String toString() {
    return names().get(0);
  }
}
